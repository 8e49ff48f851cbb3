/* A model, and then its data as CSV. It is run from its prior, and staged in each form. Where the walker
   finds a density, the graph finds the same. */
#include "harness.h"

#include "infer/staged.h"
#include "workflow/project.h"

#include <math.h>

/* The graph adds in another order, and its passes rearrange terms, which may cancel. */
static const double TOLERANCE = 1e-6, LARGEST_DENSITY = 1e12;

static void format_scalar(void *text, const Address *address, Value scalar) {
    buffer_append_string(text, address_brief(address).text);
    value_format(text, scalar);
}

static void run_prior(const Problem *problem, bool simulates) {
    Session session;
    session_open(&session, problem, NULL);
    Prior prior = prior_handler((RandomKey){.seed = simulates}, simulates);
    Score score = score_handler(&prior.handler);
    Walker walker = walker_start(&session.world);
    Buffer text = {};
    Error error = {};
    if (!session_run(&session, &walker, simulates ? &prior.handler : &score.handler, &error) ||
        !walker_visit_result(&walker, format_scalar, &text, &error))
        expect_error(&error);
    for (size_t index = 0; index < session.world.warnings.count; index++)
        expect_error(&session.world.warnings.items[index]);
    buffer_free(&text);
    walker_free(&walker);
    session_close(&session);
}

/* NaN if the walker finds none. `*size` is that of its terms. */
static double walk(const Problem *problem, const double *position, double *size) {
    Session session;
    session_open(&session, problem, NULL);
    Walker origin = walker_start(&session.world);
    Placer placer = placer_at(NULL, position);
    Trace trace = {};
    bool sound = trace_run(&trace, &session, &origin, &placer.chooser, &(Error){}) && !trace.violations;
    double density = sound ? trace_log_joint(&trace) : NAN;
    *size = 1 + fabs(density);
    for (size_t index = 0; index < trace.choices.count; index++)
        *size += fabs(trace.choices.items[index].log_prob);
    trace_free(&trace);
    placer_free(&placer);
    walker_free(&origin);
    session_close(&session);
    return density;
}

static void evaluate(const Problem *problem, const Staged *staged, bool compares) {
    PlanFacts facts = plan_facts(staged->plan);
    double *position = NEW(double, facts.input_count);
    double *gradient = NEW(double, facts.input_count);
    double *outputs = NEW(double, facts.output_count);
    Random random = random_stream((RandomKey){});
    for (size_t index = 0; index < facts.input_count; index++)
        position[index] = 2 * random_uniform(&random) - 1;
    Evaluator *evaluator = evaluator_new(staged->plan);
    double found = evaluator_gradient(evaluator, position, gradient);
    if (isfinite(found))
        evaluator_outputs(evaluator, position, outputs);
    double size = 0;
    double wanted = compares ? walk(problem, position, &size) : NAN;
    EXPECT(!isfinite(wanted) || size > LARGEST_DENSITY || fabs(found - wanted) <= TOLERANCE * size,
           "the log density is %.15g, but %.15g when staged %s a network", wanted, found,
           staged->recording->network ? "through" : "without");
    evaluator_free(evaluator);
    free(position);
    free(gradient);
    free(outputs);
}

/* NUTS is given every continuous choice. If there is no other, the walker's choices are the plan's inputs. */
static void stage(const Problem *problem, RecordingForm form) {
    Error error = {};
    Recording *recording = recording_new(problem, form, &error);
    Network *network = recording ? recording->network : NULL;
    bool is_continuous = true;
    if (network) {
        network_assign(network, TREAT_BY_NUTS, TREAT_BY_SUMMING, false);
        for (size_t index = 0; index < network->variables.count; index++)
            is_continuous &= network->variables.items[index].treatment == TREAT_BY_NUTS;
    }
    Staged *staged = recording ? staged_new(recording, PASS_ALL, 1 << 16, &error) : NULL;
    if (!staged)
        expect_error(&error);
    else if (staged->plan && plan_facts(staged->plan).input_count == staged->dimension)
        evaluate(problem, staged, is_continuous);
    staged_free(staged);
    recording_free(recording);
}

void fuzz_one(const Input *input) {
    const Source *table = &input->sections[1];
    if (table->length)
        scratch_write("data.csv", table->text, table->length);
    ProjectRequest request = {.path = "model.prob",
                              .text = input->sections[0].text,
                              .data = {(const char *[]){"data.csv"}, table->length > 0}};
    Project project = {};
    Error error = {};
    if (project_open(&project, &request, &error)) {
        atomic_bool stop = false;
        project.problem.model.stop = &stop;
        timer_t timer = stop_soon(&stop);
        run_prior(&project.problem, false);
        for (RecordingForm form = RECORD_NETWORK; form <= RECORD_GRAPH && !stop; form++)
            stage(&project.problem, form);
        if (!stop)
            run_prior(&project.problem, true);
        timer_delete(timer);
    } else {
        expect_error(&error);
    }
    project_close(&project);
}
