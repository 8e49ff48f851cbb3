/* What the parts of a report share. */
#pragma once

#include "plot/study.h"
#include "workflow/loo.h"

extern const char REPORT_STYLE[];

/* A message as a sentence: with a capital, a full stop, and `names` as code. */
void report_sentence(Buffer *page, const char *message);
/* `loo` may have no rows. */
void report_verdict(Buffer *page, const Study *study, const Loo *loo);
void report_summary(Buffer *page, const Summary *summary);
void report_loo(Buffer *page, const Loo *loo);
void report_figure(Buffer *page, const Plot *plot);
/* A figure under its name. Both are markup. */
__attribute__((format(printf, 3, 4))) void report_tile(Buffer *page, const char *name, const char *format,
                                                       ...);
