#include "infer/nuts/machine.h"

#include <string.h>

enum { DEFAULT_DEPTH_LIMIT = 10 };

static const double DEFAULT_ACCEPTANCE = 0.8;

static NutsSettings with_defaults(NutsSettings settings) {
    if (settings.target_acceptance == 0)
        settings.target_acceptance = DEFAULT_ACCEPTANCE;
    if (!settings.depth_limit)
        settings.depth_limit = DEFAULT_DEPTH_LIMIT;
    if (settings.depth_limit > TREE_DEEPEST)
        settings.depth_limit = TREE_DEEPEST;
    return settings;
}

Nuts *nuts_new(const NutsSettings *settings, const double *start) {
    Nuts *nuts = NEW(Nuts, 1);
    nuts->settings = with_defaults(*settings);
    nuts->metric = metric_new(settings->dimension);
    nuts->warmup = warmup_new(&nuts->settings);
    nuts_tree_init(&nuts->tree, LANES_PICK(nuts_kernels, settings->instructions), &nuts->metric,
                   nuts->settings.depth_limit);
    memcpy(nuts_tree_draw(&nuts->tree)->position, start, settings->dimension * sizeof(double));
    return nuts;
}

void nuts_free(Nuts *nuts) {
    if (!nuts)
        return;
    warmup_free(&nuts->warmup);
    nuts_tree_free(&nuts->tree);
    metric_free(&nuts->metric);
    free(nuts);
}

NutsState nuts_advance(Nuts *nuts) {
    if (nuts->stage == STAGE_DRAWN) {
        nuts->stage = STAGE_BETWEEN;
        return NUTS_HAS_DRAW;
    }
    if (nuts->stage == STAGE_BETWEEN) {
        nuts_tree_begin(&nuts->tree, warmup_plan(&nuts->warmup), warmup_key(&nuts->warmup));
        nuts->stage = STAGE_IN_TREE;
    }
    return NUTS_WANTS_GRADIENT;
}

const double *nuts_query(const Nuts *nuts) {
    return nuts_tree_newest(&nuts->tree)->position;
}

double *nuts_gradient(Nuts *nuts) {
    return nuts_tree_newest(&nuts->tree)->gradient;
}

void nuts_supply(Nuts *nuts, double log_density) {
    if (nuts->stage == STAGE_AT_START) {
        nuts_tree_draw(&nuts->tree)->log_density = log_density;
        warmup_start(&nuts->warmup, &nuts->tree, &nuts->metric);
        nuts->stage = STAGE_BETWEEN;
    } else if (!nuts_tree_grow(&nuts->tree, log_density)) {
        nuts->stage = warmup_listen(&nuts->warmup, &nuts->tree, &nuts->metric) ? STAGE_DRAWN : STAGE_BETWEEN;
    }
}

void nuts_restate(Nuts *nuts, double log_density, const double *gradient) {
    Phase *draw = nuts_tree_draw(&nuts->tree);
    draw->log_density = log_density;
    memcpy(draw->gradient, gradient, nuts->settings.dimension * sizeof *gradient);
    nuts_tree_whiten(&nuts->tree);
}

const double *nuts_position(const Nuts *nuts) {
    return nuts_tree_draw(&nuts->tree)->position;
}

NutsTransition nuts_transition(const Nuts *nuts) {
    return nuts->tree.report.transition;
}

size_t nuts_metric_rank(const Nuts *nuts) {
    return nuts->metric.rank;
}

void nuts_metric_diagonal(const Nuts *nuts, double *variances) {
    metric_variances(&nuts->metric, variances);
}
