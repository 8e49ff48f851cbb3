/* Approximate Bayesian computation: by rejection where the tolerance is met often enough, and otherwise by
   dropping the further half of a population and refilling it with moves (Drovandi and Pettitt, 2011).

   The population follows from the seed, so a checkpoint is only a position in it. */
#include "infer/abc/simulator.h"
#include "infer/method.h"
#include "infer/recorder.h"
#include "stats/stats.h"

#include <gsl/gsl_sort_double.h>
#include <inttypes.h>
#include <math.h>

enum {
    LEARNING_RUNS = 200,
    PILOT_RUNS = 4000,
    RAREST_MATCH = 200, /* rejection serves if one run in so many is within the tolerance */
    /* The work that each particle may take, in runs and in sites. */
    MOST_TRIES = 1000,
    MOST_SITES = 25000,
    FEWEST_PARTICLES = 100,
};

static const double LOWEST_ACCEPTANCE = 0.015, LEFT_UNMOVED = 0.05;
/* In sds: how far the nearer half of the particles may differ from the whole, beyond chance. */
static const double SETTLED = 0.1;

typedef struct Abc {
    Chain chain;
    Simulator simulator;
    Recorder recorder;
    size_t count, rounds;
    Candidate *particles, *others;
    Candidate spare;
    double wanted, tolerance; /* the latter is what has been reached */
    uint64_t position;
} Abc;

static bool has_work_left(const Abc *abc) {
    uint64_t particles = abc->count + FEWEST_PARTICLES;
    return abc->chain.attempts < MOST_TRIES * particles && abc->simulator.sites < MOST_SITES * particles;
}

/* Sets `*found` to how many particles it has filled. */
static bool reject(Abc *abc, double tolerance, size_t *found, Error *error) {
    for (*found = 0; *found < abc->count && has_work_left(abc);) {
        Candidate *particle = &abc->particles[*found];
        if (!simulator_draw(&abc->simulator, particle, error))
            return false;
        *found += isfinite(particle->distance) && particle->distance <= tolerance;
    }
    abc->tolerance = tolerance;
    return true;
}

static bool count_matches(Abc *abc, size_t runs, size_t *matches, Error *error) {
    *matches = 0;
    for (size_t run = 0; run < runs && has_work_left(abc); run++) {
        if (!simulator_draw(&abc->simulator, &abc->spare, error))
            return false;
        *matches += abc->spare.distance <= abc->wanted;
    }
    return true;
}

static void tally(const Abc *abc, double tolerance, Scatters *scatters) {
    scatters->count = 0;
    for (const Candidate *particle = abc->particles; particle < abc->particles + abc->count; particle++)
        for (size_t index = 0; particle->distance <= tolerance && index < particle->choices.count; index++) {
            const Kept *choice = &particle->choices.items[index];
            if (!value_is_number(choice->value))
                continue;
            VECTOR_EXTEND(*scatters, choice->address->id + (size_t)1);
            Scatter *scatter = &scatters->items[choice->address->id];
            double step = value_to_double(choice->value) - scatter->mean;
            scatter->address = choice->address;
            scatter->mean += step / ++scatter->count;
            scatter->squares += step * (value_to_double(choice->value) - scatter->mean);
        }
}

/* The median distance or, where that ties with the furthest, the next below it; NaN if there is none. */
static double nearer_tolerance(const Abc *abc) {
    double *distances = NEW(double, abc->count);
    for (size_t index = 0; index < abc->count; index++)
        distances[index] = abc->particles[index].distance;
    gsl_sort(distances, 1, abc->count);
    size_t kept = (abc->count + 1) / 2;
    while (kept && distances[kept - 1] == distances[abc->count - 1])
        kept--;
    double tolerance = kept ? distances[kept - 1] : NAN;
    free(distances);
    return tolerance;
}

/* After the first round, the moves take care of the factors. */
static double log_weight_of(const Abc *abc, const Candidate *particle) {
    return abc->rounds ? 0 : particle->log_weight;
}

static void refill(Abc *abc) {
    double *weights = NEW(double, abc->count);
    size_t *picks = NEW(size_t, abc->count);
    for (size_t index = 0; index < abc->count; index++) {
        const Candidate *particle = &abc->particles[index];
        weights[index] = particle->distance <= abc->tolerance ? log_weight_of(abc, particle) : -INFINITY;
    }
    RandomKey key = abc->simulator.key;
    key.update = ++abc->rounds;
    Random random = random_stream(key);
    stats_weights_from_logs(weights, abc->count);
    stats_resample(weights, abc->count, random_uniform(&random), picks, abc->count);
    Candidate *former = abc->particles;
    abc->particles = abc->others;
    abc->others = former;
    double choices = 0;
    for (size_t index = 0; index < abc->count; index++) {
        candidate_copy(&abc->particles[index], &former[picks[index]]);
        choices += (double)abc->particles[index].choices.count;
    }
    abc->simulator.usual_count = choices / (double)abc->count;
    tally(abc, abc->tolerance, &abc->simulator.scatters);
    free(weights);
    free(picks);
}

/* Sweeps until nearly every particle is likely to have moved. */
static bool move_all(Abc *abc, double *acceptance, Error *error) {
    double moved = 0;
    double sweeps = 0;
    do {
        for (size_t index = 0; index < abc->count; index++) {
            bool accepted = false;
            if (!simulator_move(&abc->simulator, &abc->particles[index], &abc->spare, abc->tolerance,
                                &accepted, error))
                return false;
            moved += accepted;
        }
        *acceptance = moved / (++sweeps * (double)abc->count);
    } while (pow(1 - fmax(*acceptance, LOWEST_ACCEPTANCE), sweeps) > LEFT_UNMOVED && has_work_left(abc));
    return true;
}

static double furthest(const Abc *abc) {
    double distance = 0;
    for (size_t index = 0; index < abc->count; index++)
        distance = fmax(distance, abc->particles[index].distance);
    return distance;
}

/* A tolerance that was asked for is pursued for as long as there is work left. */
static bool narrow(Abc *abc, Error *error) {
    double acceptance = 1;
    while (furthest(abc) > abc->wanted && (abc->wanted > 0 || acceptance >= LOWEST_ACCEPTANCE) &&
           has_work_left(abc)) {
        double tolerance = nearer_tolerance(abc);
        if (isnan(tolerance))
            break;
        abc->tolerance = fmax(tolerance, abc->wanted);
        refill(abc);
        if (!move_all(abc, &acceptance, error))
            return false;
    }
    abc->tolerance = fmax(furthest(abc), abc->wanted);
    return true;
}

static bool fail_to_fill(const Abc *abc, size_t found, Error *error) {
    const Program *program = abc->simulator.session.world.model->program;
    Span span = abc->chain.rejections ? abc->chain.rejection.span : NO_SPAN;
    for (size_t index = 0; !span.source && index < program->nodes.count; index++)
        if (program->nodes.items[index]->kind == NODE_CONDITION)
            span = program->nodes.items[index]->span;
    error_set(error, span,
              "only %zu of %" PRIu64 " simulations have weight and a finite distance, and `abc` needs %zu",
              found, abc->chain.attempts, abc->count);
    return error_hint(error, "use `--method mh`, which keeps to the runs that have weight");
}

static bool populate(Abc *abc, Error *error) {
    Comparison *comparison = &abc->simulator.comparison;
    size_t matches = 0;
    size_t found = 0;
    comparison->learning = true;
    if (!count_matches(abc, LEARNING_RUNS, &matches, error))
        return false;
    comparison->learning = false;
    if (!count_matches(abc, PILOT_RUNS, &matches, error))
        return false;
    /* Rejection may take half the work that is allowed. */
    double sites = (double)abc->simulator.sites / (double)abc->chain.attempts;
    double tries = PILOT_RUNS / (double)matches;
    bool by_rejection = tries <= RAREST_MATCH && 2 * tries * sites <= MOST_SITES;
    if ((!by_rejection && !comparison_check_default(comparison, error)) ||
        !reject(abc, by_rejection ? abc->wanted : INFINITY, &found, error))
        return false;
    if (found < abc->count)
        return fail_to_fill(abc, found, error);
    return narrow(abc, error) && comparison_check_counts(comparison, abc->tolerance, error);
}

/* A choice that the nearer half of the particles sees otherwise would go on changing with the tolerance. */
static const Address *find_unsettled(const Abc *abc) {
    Scatters all = {};
    Scatters nearer = {};
    tally(abc, INFINITY, &all);
    tally(abc, nearer_tolerance(abc), &nearer);
    const Address *unsettled = NULL;
    for (size_t id = 0; !unsettled && id < nearer.count; id++) {
        double sd = scatter_sd(&all, id);
        double change = fmax(fabs(nearer.items[id].mean - all.items[id].mean), sd - scatter_sd(&nearer, id));
        if (change > sd * (SETTLED + 3 / sqrt(nearer.items[id].count)))
            unsettled = nearer.items[id].address;
    }
    free(all.items);
    free(nearer.items);
    return unsettled;
}

static void abc_conclude(Chain *self, Conclusion *conclusion) {
    const Abc *abc = CONTAINER_OF(self, Abc, chain);
    Buffer note = {};
    if (abc->tolerance > 0)
        buffer_format(&note, "approximate: simulations came within %.3g of", abc->tolerance);
    else
        buffer_append_string(&note, "simulations matched");
    snprintf(conclusion->note, sizeof conclusion->note, "%s the data%s, by %s in %" PRIu64 " tries",
             note.bytes, abc->simulator.comparison.summary.type ? "'s summary" : "",
             abc->rounds ? "SMC" : "rejection", self->attempts);
    buffer_free(&note);
    if (abc->tolerance <= abc->wanted)
        return;
    const Address *unsettled = find_unsettled(abc);
    Error warning;
    if (abc->wanted > 0)
        error_set(&warning, NO_SPAN, "the tries ran out at a distance of %.3g, short of --tolerance %g",
                  abc->tolerance, abc->wanted);
    else if (unsettled)
        error_set(&warning, NO_SPAN,
                  "`%s` still changes as simulations come closer to the data, so it is rough",
                  address_brief(unsettled).text);
    else
        return;
    error_hint(&warning, "try a --summary with few numbers on like scales, or leave the method to `auto`");
    conclusion_warn(conclusion, &warning);
}

static bool abc_step(Chain *self, Error *error) {
    Abc *abc = CONTAINER_OF(self, Abc, chain);
    return abc->position++ < abc->count || fail_checkpoint(error);
}

/* The model's results come from the data as observed, and not as simulated. */
static bool abc_draw(Chain *self, Draw *draw, Error *error) {
    Abc *abc = CONTAINER_OF(self, Abc, chain);
    Simulator *simulator = &abc->simulator;
    const Candidate *particle = &abc->particles[abc->position - 1];
    simulator_rewind(simulator, particle, abc->position);
    recorder_begin(&abc->recorder);
    if (!session_run(&simulator->session, &simulator->walker, &abc->recorder.handler, error) ||
        !recorder_end(&abc->recorder, &simulator->walker, draw, error))
        return false;
    draw->statistics.log_weight = log_weight_of(abc, particle);
    return true;
}

static void abc_save(const Chain *self, Buffer *checkpoint) {
    BUFFER_PUT(checkpoint, CONTAINER_OF(self, Abc, chain)->position);
}

static void abc_free(Chain *self) {
    Abc *abc = CONTAINER_OF(self, Abc, chain);
    for (size_t index = 0; index < abc->count; index++) {
        candidate_free(&abc->particles[index]);
        candidate_free(&abc->others[index]);
    }
    candidate_free(&abc->spare);
    recorder_close(&abc->recorder);
    simulator_close(&abc->simulator);
    free(abc->particles);
    free(abc->others);
    free(abc);
}

Chain *abc_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    const Settings *settings = &sampler->settings;
    Abc *abc = NEW(Abc, 1);
    *abc = (Abc){.chain = {.step = abc_step,
                           .draw = abc_draw,
                           .save = abc_save,
                           .conclude = abc_conclude,
                           .free = abc_free},
                 .count = settings->particles,
                 .particles = NEW(Candidate, settings->particles),
                 .others = NEW(Candidate, settings->particles),
                 .wanted = settings->tolerance};
    if (checkpoint)
        CURSOR_GET(checkpoint, abc->position);
    bool opened = simulator_open(&abc->simulator, sampler->problem, settings->summary,
                                 (RandomKey){.seed = settings->seed, .chain = index}, &abc->chain, error);
    abc->recorder = recorder_open(&abc->simulator.session.world, &abc->simulator.handler);
    return chain_if_ready(&abc->chain, opened && populate(abc, error) &&
                                           (!checkpoint || !checkpoint->overrun || fail_checkpoint(error)));
}
