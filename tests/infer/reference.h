/* A staged model, and the walker to compare it with. */
#pragma once

#include "../support/model.h"
#include "infer/staged.h"

typedef struct Reference {
    Session session;
    Walker origin;
    Trace trace;
} Reference;

/* Every choice goes to NUTS, so that the walker's choices are the plan's inputs. */
Staged *stage_all(const TestModel *model, RecordingForm form, unsigned passes, Error *error);
void free_all(Staged *staged);

void reference_open(Reference *reference, const TestModel *model);
void reference_close(Reference *reference);
/* The log density at a position. */
double walk(Reference *reference, const double *position, const char *source);
