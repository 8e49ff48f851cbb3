/* Looks into a paused walk without disturbing it. */
#pragma once

#include "interp/interp.h"

typedef enum PlaceKind { PLACE_CALL, PLACE_LOOP, PLACE_ARRAY } PlaceKind;

/* Something that the walk is inside: a call, a loop, or one statement that makes an array of sites. */
typedef struct Place {
    PlaceKind kind;
    const Node *node;
    const Function *callee;
    Value key;          /* of a loop's iteration; borrowed */
    uint32_t iteration; /* from 0 */
} Place;

typedef VECTOR(Place) Places;

/* Replaces what `places` holds, outermost first. */
void walker_places(const Walker *walker, Places *places);

/* After walker_resume: finishes the site's `sample` statement unless it has more sites, so that its name has
   a value while the walk is still in the same scope. */
void walker_settle(Walker *walker, const Site *site);

/* What the name means where the walk is paused, or else at the model's top level; no value if nothing. */
Value walker_find(const Walker *walker, const Text *name);

typedef VECTOR(const Text *) Names;

/* Appends each name that the program defines anywhere, some more than once. */
void program_names(const Program *program, Names *names);

/* An expression that can be evaluated wherever a walk of one program is paused. Starts zeroed. */
typedef struct Probe {
    Program program;
    VECTOR(uint32_t) used; /* of the program's outer names */
} Probe;

/* Besides the model's names, it may read `value` and `log_density`. Free the probe after a failure too. */
bool probe_parse(Probe *probe, const Program *model, Interner *interner, Source source, Error *error);
void probe_free(Probe *probe);

/* What those two names stand for, unless the model defines them. */
typedef struct SiteFigures {
    Value value, log_density;
} SiteFigures;

/* PAUSE_AT_SITE, with an error, if the expression has an effect. The value must not outlive the probe. */
Pause probe_evaluate(const Probe *probe, const Walker *paused, SiteFigures figures, Value *value,
                     Error *error);

const Function *closure_function(Value closure);
/* Calls a closure that has no effects. There is an argument for each parameter, or no value for its default.
 */
bool closure_evaluate(World *world, Value closure, const Value *arguments, Value *value, Error *error);
