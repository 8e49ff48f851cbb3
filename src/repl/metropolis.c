/* A Metropolis-Hastings chain that is watched move by move. Each command takes it up from the current
   choices, and leaves its state as the choices to replay. */
#include "infer/mh/move.h"
#include "infer/start.h"
#include "plot/plot.h"
#include "repl/actions.h"

#include <math.h>
#include <string.h>

enum { MOST_MOVES_SHOWN = 10, MOVE_LIMIT = 10000000 };

typedef struct Path {
    const char *name;
    VECTOR(Point) points; /* the move at which it took each value */
    size_t last_seen;     /* the latest state in which it exists, counted as `states` is */
} Path;

typedef struct Metropolis {
    const Outline *outline;
    const Choices *state; /* as the last command left it */
    Tunings tunings;
    size_t moves, accepted, states;
    Interner hashes;
    VECTOR(Path) paths; /* by the id of the address's hash; the first is the total */
    Interner *texts;
} Metropolis;

static void restart(Metropolis *chain) {
    double step = chain->tunings.fixed_step;
    for (size_t index = 0; index < chain->paths.count; index++)
        free(chain->paths.items[index].points.items);
    free(chain->paths.items);
    interner_free(&chain->hashes);
    tunings_free(&chain->tunings);
    *chain = (Metropolis){.tunings.fixed_step = step, .texts = chain->texts};
}

void metropolis_free(Metropolis *metropolis) {
    if (metropolis)
        restart(metropolis);
    free(metropolis);
}

static Metropolis *chain_of(Repl *repl) {
    if (!repl->metropolis) {
        repl->metropolis = NEW(Metropolis, 1);
        repl->metropolis->texts = &repl->texts;
    }
    return repl->metropolis;
}

static void extend_path(Path *path, size_t move, double height) {
    if (!path->points.count || path->points.items[path->points.count - 1].y != height)
        VECTOR_PUSH(path->points, (Point){(double)move, height});
}

/* A NULL address stands for the total. */
static void note_scalar(void *context, const Address *address, Value scalar) {
    Metropolis *chain = context;
    uint64_t hash = address ? address->hash : 0;
    uint32_t id = text_intern(&chain->hashes, (const char *)&hash, sizeof hash)->id;
    if (id == chain->paths.count)
        VECTOR_PUSH(chain->paths,
                    (Path){.name = address
                                       ? text_intern_string(chain->texts, address_brief(address).text)->bytes
                                       : "total log density"});
    chain->paths.items[id].last_seen = chain->states;
    if (value_is_number(scalar))
        extend_path(&chain->paths.items[id], chain->moves, value_to_double(scalar));
}

static void note_state(Metropolis *chain, const Mover *mover) {
    chain->states++;
    note_scalar(chain, NULL, value_real(trace_log_joint(&mover->current)));
    for (size_t index = 0; index < mover->current.choices.count; index++) {
        const TraceChoice *choice = &mover->current.choices.items[index];
        world_visit_scalars(&mover->session->world, choice->address, choice->value, note_scalar, chain);
    }
    for (size_t index = 0; index < chain->paths.count; index++)
        if (chain->paths.items[index].last_seen + 1 == chain->states)
            extend_path(&chain->paths.items[index], chain->moves, NAN);
}

typedef struct Follower {
    Chooser chooser;
    Stepper *stepper;
} Follower;

static bool follow(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    return stepper_choose(CONTAINER_OF(self, Follower, chooser)->stepper, site, &choice->value, error);
}

static bool take_up(Repl *repl, Mover *mover, Error *error) {
    Follower follower = {{.choose = follow}, &repl->stage->stepper};
    if (!trace_origin(mover->session, &mover->origin, error))
        return false;
    bool ran = trace_run(&mover->current, mover->session, &mover->origin, &follower.chooser, error);
    if (!ran && error->kind != ERROR_REJECTED)
        return false;
    if (!ran || mover->current.violations) {
        if (!start_search(&mover->current, mover->session, &mover->origin,
                          (RandomKey){.seed = repl->stage->draft.seed}, error))
            return false;
        display_say("The current choices are impossible, so the chain starts from others.");
    }
    if (!mover->current.choices.count)
        return error_set(error, NO_SPAN, "the model has no choice to move");
    return mover_adopt(mover, error);
}

static void display_move(const Repl *repl, const Move *move, const Error *invalid) {
    const Metropolis *chain = repl->metropolis;
    display_line(repl, STYLE_NAME, "move %zu: %s = %s → %s, by a %s", chain->moves,
                 address_brief(move->address).text, display_value(move->former).text,
                 move->proposed.type ? display_value(move->proposed).text : "a value outside its support",
                 move->redraws ? "draw from its prior" : "random step");
    if (move->rejected_as_invalid)
        display_say("The run is invalid there: %s.", invalid->message);
    else if (move->proposed.type)
        display_say("log ratio %s = likelihood %s + prior %s + proposal %s",
                    display_number(move->log_ratio).text, display_number(move->log_likelihood_change).text,
                    display_number(move->log_prior_change).text, display_number(move->log_correction).text);
    display_say("%s, with a chance of %.3g to accept; %zu of %zu accepted (%.0f%%)",
                move->accepted ? "Accepted" : "Rejected", move->acceptance, chain->accepted, chain->moves,
                100.0 * (double)chain->accepted / (double)chain->moves);
}

static bool make_moves(Repl *repl, Mover *mover, uint64_t count, Error *error) {
    Metropolis *chain = repl->metropolis;
    note_state(chain, mover);
    for (uint64_t made = 0; made < count; made++) {
        Move move;
        RandomKey key = {.seed = repl->stage->draft.seed, .draw = 1, .update = chain->moves};
        if (!model_goes_on(mover->session->world.model, error) ||
            !mover_move(mover, key, !mover->tunings.fixed_step, &move, error))
            return false;
        chain->moves++;
        chain->accepted += move.accepted;
        if (move.accepted)
            note_state(chain, mover);
        if (count <= MOST_MOVES_SHOWN)
            display_move(repl, &move, error);
    }
    return true;
}

static void plot_path(const Repl *repl, const Path *path) {
    Plot plot = {.title = path->name};
    Curve *curve = plot_add_curve(&plot, "by move", MARK_LINE, INK_FIT, WEIGHT_USUAL);
    for (size_t index = 0; index < path->points.count; index++)
        VECTOR_PUSH(curve->points, path->points.items[index]);
    VECTOR_PUSH(curve->points,
                (Point){(double)repl->metropolis->moves, path->points.items[path->points.count - 1].y});
    plot_print(stdout, &plot, terminal_width(stdout), repl->coloured);
    plot_free(&plot);
}

bool action_mh(Repl *repl, const char *operand, Error *error) {
    uint64_t count = 1;
    if (!repl_read_count(operand, "the number of moves", &count, error))
        return false;
    if (count > MOVE_LIMIT) {
        error_set(error, NO_SPAN, "`:mh` makes at most %d moves at a time", MOVE_LIMIT);
        return error_hint(error, "for a long chain, use `:infer mh`");
    }
    Metropolis *chain = chain_of(repl);
    Draft draft = repl_draft(repl);
    if (chain->outline != draft.outline || draft.mode != MODE_REPLAY || chain->state != draft.kept)
        restart(chain);
    Mover mover = {.session = &repl->stage->stepper.session, .tunings = chain->tunings};
    bool moved = take_up(repl, &mover, error) && make_moves(repl, &mover, count, error);
    Choices *state = repl_new_table(repl);
    for (size_t index = 0; moved && index < mover.current.choices.count; index++)
        choices_capture(state, &mover.session->world, mover.current.choices.items[index].address,
                        mover.current.choices.items[index].value);
    chain->tunings = mover.tunings;
    mover.tunings = (Tunings){};
    mover_close(&mover);
    if (!moved ||
        !repl_change(repl, (Draft){draft.outline, MODE_REPLAY, draft.seed, state, SIZE_MAX}, error)) {
        restart(chain);
        return false;
    }
    chain->outline = draft.outline;
    chain->state = state;
    if (count > MOST_MOVES_SHOWN) {
        plot_path(repl, &chain->paths.items[chain->paths.count == 2 && chain->paths.items[1].points.count]);
        display_say("%zu of %zu moves accepted (%.0f%%).", chain->accepted, chain->moves,
                    100.0 * (double)chain->accepted / (double)chain->moves);
    }
    return true;
}

bool action_stepsize(Repl *repl, const char *operand, Error *error) {
    Metropolis *chain = chain_of(repl);
    if (*operand) {
        char *end = NULL;
        double step = strtod(operand, &end);
        if (strcmp(operand, "auto") != 0 && (*end || !(step > 0) || isinf(step)))
            return error_set(error, NO_SPAN, "the step size must be a positive number or `auto`, not `%s`",
                             operand);
        restart(chain);
        chain->tunings.fixed_step = step;
    }
    display_say("The step size is %s.", chain->tunings.fixed_step
                                            ? display_number(chain->tunings.fixed_step).text
                                            : "tuned as the chain runs");
    return true;
}

bool action_traceplot(Repl *repl, const char *operand, Error *error) {
    const Metropolis *chain = chain_of(repl);
    Phrase name = choices_tidy_name(operand);
    Suggestion nearest = {.word = name.text};
    if (!chain->moves) {
        error_set(error, NO_SPAN, "the chain has made no moves");
        return error_hint(error, "try `:mh 500`");
    }
    for (size_t index = 0; index < chain->paths.count; index++) {
        const Path *path = &chain->paths.items[index];
        if (path->points.count && (!*operand || !strcmp(path->name, name.text))) {
            plot_path(repl, path);
            return true;
        }
        suggestion_offer(&nearest, path->name);
    }
    error_set(error, NO_SPAN, "the chain has no number named `%s`", operand);
    return nearest.best ? error_hint(error, "did you mean `%s`?", nearest.best)
                        : error_hint(error, "`:trace` lists the choices");
}
