/* A stored draw, walked again. */
#pragma once

#include "workflow/score.h"

typedef struct DrawPlace {
    size_t chain, draw;
    DrawStatistics statistics;
} DrawPlace;

typedef VECTOR(DrawPlace) DrawPlaces;

/* In the order of the chains. */
bool replay_find_divergences(Run *run, DrawPlaces *places, Error *error);
void divergences_print(FILE *stream, const DrawPlaces *places, size_t width);
void divergences_json(Buffer *json, const DrawPlaces *places);

/* Scores one draw in a project that was opened from the run. If the project is `changed`, a choice that the
   draw lacks is drawn from its distribution, the same way each time. */
bool replay_draw(Scorecard *card, Project *project, Run *run, DrawPlace place, bool changed, Error *error);

/* Both set a draw in a changed project beside the same draw as it was stored. */
void replay_print_changes(FILE *stream, const Scorecard *before, const Scorecard *after, size_t width);
void replay_json_changes(Buffer *json, const Scorecard *before, const Scorecard *after);
