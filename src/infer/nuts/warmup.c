#include "infer/nuts/warmup.h"

#include "infer/nuts/estimate.h"
#include "infer/nuts/scales.h"

#include <math.h>

enum {
    MOST_ROUNDS = 2000,
    CALM_ROUNDS = 6,
    FIRST_DEPTH = 4,
    DRAWS_PER_DEPTH = 48,
    DRAWS_BEFORE_CAUTION = 50,
    SHORTEST_WINDOW = 3,
    SHORTEST_INTERVAL = 6,
    SHORTEST_TUNING = 20,
    WINDOW_NUMBERS = 1 << 21
};

static const double FIRST_BUDGET = 5e4, SEEKING_SHARE = 0.5, WARMUP_SHARE = 0.1;
static const double FULL_DURATION = 6, FULL_STEPS = 1000, SLOW_CLIMB = 1.5;

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* Enough for a dense metric, within a bound on memory. */
static size_t window_capacity(const NutsSettings *settings) {
    size_t useful = smaller(larger(400, 4 * settings->dimension), settings->warmup - settings->warmup / 3);
    return larger(48, smaller(useful, WINDOW_NUMBERS / settings->dimension));
}

Warmup warmup_new(const NutsSettings *settings) {
    return (Warmup){
        .settings = settings,
        .progress = {.mode = TREE_CLIMBING,
                     .budget = FIRST_BUDGET,
                     .step = step_size_new(settings->target_acceptance)},
        .window = window_new(window_capacity(settings), padded_width(settings->dimension)),
    };
}

void warmup_free(Warmup *warmup) {
    window_free(&warmup->window);
}

/* The transition after which the metric stays as it is. */
static uint64_t last_update(const Warmup *warmup) {
    uint64_t length = warmup->settings->warmup;
    return length - smaller(length, larger(SHORTEST_TUNING, length / 5));
}

void warmup_start(Warmup *warmup, Tree *tree, Metric *metric) {
    const Phase *start = nuts_tree_draw(tree);
    warmup->progress.record = start->log_density;
    window_add(&warmup->window, start, start->log_density);
    scales_guess(metric, start->gradient);
    nuts_tree_whiten(tree);
}

/* Early trajectories are cut short: a better metric is a cheaper way to go far. */
TreePlan warmup_plan(const Warmup *warmup) {
    const WarmupProgress *progress = &warmup->progress;
    TreePlan plan = {(TreeMode)progress->mode, progress->step.size, warmup->settings->depth_limit};
    if (plan.mode != TREE_EXACT || progress->transitions < last_update(warmup)) {
        uint64_t experience = progress->transitions + progress->rounds / 4;
        plan.depth_limit = (unsigned)smaller(plan.depth_limit, FIRST_DEPTH + experience / DRAWS_PER_DEPTH);
    }
    return plan;
}

RandomKey warmup_key(const Warmup *warmup) {
    const WarmupProgress *progress = &warmup->progress;
    return (RandomKey){.seed = warmup->settings->seed,
                       .chain = warmup->settings->chain,
                       .draw = progress->transitions,
                       .update = progress->mode == TREE_EXACT ? 0 : progress->rounds + 1};
}

/* Short enough to follow a climb. A long climb hints at a narrow ridge, which takes more draws to see. */
static size_t seeking_window(const Warmup *warmup) {
    const WarmupProgress *progress = &warmup->progress;
    uint64_t patience =
        smaller((progress->rounds + progress->transitions) / 2, 2 * warmup->settings->dimension + 6);
    return SHORTEST_WINDOW + larger(patience, progress->calm_rounds);
}

static bool update_metric(Warmup *warmup, Tree *tree, Metric *metric, bool required) {
    WarmupProgress *progress = &warmup->progress;
    MetricRequest request = {.kernels = tree->kernels,
                             .window = &warmup->window,
                             .large_climb = tree->large_climb,
                             .gradient_cost = warmup->settings->gradient_cost,
                             .budget = progress->budget,
                             .required = required,
                             .drifting = progress->mode != TREE_EXACT};
    double spent = 0;
    if (!estimate_metric(metric, &request, &spent))
        return false;
    progress->budget = fmax(progress->budget - spent, 0);
    nuts_tree_whiten(tree);
    return true;
}

/* A trajectory that was cut short earns what a whole one would have cost. */
static void earn(Warmup *warmup, const Tree *tree, double share) {
    double step_cost = warmup->settings->gradient_cost + metric_step_cost(tree->metric, tree->metric->rank);
    const NutsTransition *transition = &tree->report.transition;
    double steps = transition->steps;
    if (transition->reached_depth_limit)
        steps = fmax(steps, fmin(FULL_DURATION / transition->step_size, FULL_STEPS));
    warmup->progress.budget += share * step_cost * steps;
}

static void stop_seeking(Warmup *warmup) {
    WarmupProgress *progress = &warmup->progress;
    if (!warmup->settings->warmup)
        step_size_finish(&progress->step, warmup->settings->dimension);
    progress->mode = TREE_EXACT;
    progress->calm_rounds = 0;
    progress->settled_at = progress->transitions;
    progress->next_update = progress->transitions + SHORTEST_INTERVAL;
    progress->next_required = progress->transitions + 2 * (uint64_t)SHORTEST_INTERVAL;
}

static void listen_seeking(Warmup *warmup, Tree *tree, Metric *metric) {
    WarmupProgress *progress = &warmup->progress;
    const TreeReport *report = &tree->report;
    progress->rounds++;
    progress->mode = report->climbed ? TREE_CLIMBING : TREE_SEEKING;
    bool steady = step_size_search(&progress->step, report->accuracy);
    if (report->transition.log_density > progress->record + tree->large_climb) {
        progress->record = report->transition.log_density;
        progress->calm_rounds = 0;
    } else if (steady && report->moved) {
        progress->calm_rounds++;
    }
    earn(warmup, tree, SEEKING_SHARE);
    if (report->moved) {
        window_add(&warmup->window, nuts_tree_draw(tree), progress->record);
        window_keep_latest(&warmup->window, seeking_window(warmup));
        update_metric(warmup, tree, metric, false);
    }
    if (progress->calm_rounds >= CALM_ROUNDS + progress->rounds / 8 || progress->rounds >= MOST_ROUNDS)
        stop_seeking(warmup);
}

static void refresh_metric(Warmup *warmup, Tree *tree, Metric *metric) {
    WarmupProgress *progress = &warmup->progress;
    uint64_t now = progress->transitions;
    uint64_t age = now - progress->settled_at;
    bool required = now >= progress->next_required || now == last_update(warmup);
    window_keep_latest(&warmup->window, larger(seeking_window(warmup), CALM_ROUNDS + age - age / 4));
    if (update_metric(warmup, tree, metric, required))
        step_size_settle(&progress->step);
    progress->next_update = now + larger(SHORTEST_INTERVAL, age / 3);
    if (progress->next_update + age / 4 > last_update(warmup))
        progress->next_update = last_update(warmup);
    if (required)
        progress->next_required = now + age;
}

/* A slow climb may be no more than a walk into a funnel, so it counts only while there is time to start over.
 */
static bool still_climbing(const Warmup *warmup, const Tree *tree) {
    const WarmupProgress *progress = &warmup->progress;
    if (progress->rounds >= MOST_ROUNDS || progress->transitions >= last_update(warmup))
        return false;
    return tree->report.climbed ||
           (progress->transitions < last_update(warmup) / 2 &&
            tree->report.transition.log_density > progress->record + SLOW_CLIMB * tree->large_climb);
}

static void learn_metric(Warmup *warmup, Tree *tree, Metric *metric) {
    WarmupProgress *progress = &warmup->progress;
    uint64_t now = progress->transitions;
    uint64_t thinning = 1 + (now - progress->settled_at) / (2 * warmup->window.capacity);
    earn(warmup, tree, WARMUP_SHARE);
    if (tree->report.moved && now % thinning == 0)
        window_add(&warmup->window, nuts_tree_draw(tree), progress->record);
    if (tree->report.transition.reached_depth_limit)
        progress->next_update = smaller(progress->next_update, now + SHORTEST_INTERVAL);
    if (still_climbing(warmup, tree)) {
        progress->mode = TREE_CLIMBING;
        progress->record = tree->report.transition.log_density;
        step_size_settle(&progress->step);
    } else if (now >= progress->next_update || now == last_update(warmup)) {
        refresh_metric(warmup, tree, metric);
    }
}

static void learn_step_size(Warmup *warmup, const TreeReport *report) {
    WarmupProgress *progress = &warmup->progress;
    if (progress->transitions - progress->settled_at > DRAWS_BEFORE_CAUTION && progress->step.count)
        step_size_heed(&progress->step, report->worst_error, warmup->settings->target_acceptance);
    step_size_learn(&progress->step, report->accuracy, report->transition.steps);
}

bool warmup_listen(Warmup *warmup, Tree *tree, Metric *metric) {
    WarmupProgress *progress = &warmup->progress;
    if (progress->mode != TREE_EXACT) {
        listen_seeking(warmup, tree, metric);
        return false;
    }
    if (++progress->transitions <= warmup->settings->warmup)
        learn_step_size(warmup, &tree->report);
    if (progress->transitions <= last_update(warmup))
        learn_metric(warmup, tree, metric);
    else if (warmup->window.capacity)
        window_free(&warmup->window);
    if (progress->transitions == warmup->settings->warmup)
        step_size_finish(&progress->step, warmup->settings->dimension);
    return true;
}
