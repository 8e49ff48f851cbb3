/* One Metropolis-Hastings move on a trace: change a choice, run on from there, and keep what can be kept.

   A choice that is born is drawn from its distribution, so its density cancels, as does that of one that is
   dropped. What is left of the log acceptance ratio is

       the change in log likelihood + the change in log density of each kept or walked choice
       + the change in the walk's log Jacobian + the change in the log chance of picking that choice. */
#pragma once

#include "infer/mh/proposal.h"
#include "infer/trace.h"

typedef struct Mover {
    Session *session;
    Walker origin;
    Trace current, proposed;
    VECTOR(uint32_t) positions; /* by address id: where to look in the current trace */
    Tunings tunings;
    size_t weight_limit;   /* as a Chooser's: the target is then the runs cut off there */
    size_t favoured;       /* if not 0, half the moves change one of this many first choices */
    bool scatters;         /* some moves redraw every later discrete choice */
    Value former, offered; /* of the last move */
} Mover;

typedef struct Move {
    double acceptance; /* the probability that it had */
    bool rejected_as_invalid, accepted;
    size_t changed; /* the position of the choice */
    const Address *address;
    Value former, proposed; /* borrowed until the next move; no proposal if a walk left the support */
    bool redraws;
    /* The ratio and its parts. The correction is for the Jacobian and the chance of picking the choice. */
    double log_ratio, log_likelihood_change, log_prior_change, log_correction;
} Move;

/* Call it whenever the current trace has been set from outside. It runs that again, and forks at each choice.
 */
bool mover_adopt(Mover *mover, Error *error);
void mover_close(Mover *mover);
/* If the move was rejected as invalid, the error says why. */
bool mover_move(Mover *mover, RandomKey key, bool adapts, Move *move, Error *error);
