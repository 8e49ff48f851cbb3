/* A graph or a circuit finds only that a point is invalid. The walker, run at that point, says whether that
   is an error or a run without weight, and why. */
#pragma once

#include "infer/draws.h"
#include "infer/trace.h"

/* For a NaN that no requirement accounts for. */
#define UNKNOWN_SITE UINT32_MAX

typedef struct Docket {
    uint32_t verdict; /* 0 if there is none yet, and else one more than its index */
    uint32_t hearings;
} Docket;

/* It must not move once it is open. Its walker also serves to find starts. */
typedef struct Judge {
    Session session;
    Walker origin; /* see judge_prepare */
    Trace trace;
    Chain *chain;
    bool counts; /* whether rejections go into the chain's figures */
    VECTOR(Error) verdicts;
    VECTOR(Docket)
    dockets; /* by site, after that of the unknown site */
} Judge;

void judge_open(Judge *judge, const Problem *problem, Chain *chain);
/* Makes the origin, unless it is there. That is left until it is needed, since what a model derives from its
   data may be as large as the data. */
bool judge_prepare(Judge *judge, Error *error);
void judge_close(Judge *judge);
/* Whether judge_point will need no chooser for this site. */
bool judge_has_heard(Judge *judge, uint32_t site);
/* `chooser` gives the choices at the point. False if the run there is an error. */
bool judge_point(Judge *judge, uint32_t site, Chooser *chooser, Error *error);
