#include "infer/nuts/tree.h"

#include <math.h>

enum { VECTORS_PER_POINT = 4 };

static const double DIVERGENT_ERROR = 1000;
static const double LARGEST_LOG_WEIGHT = 600; /* so that sums of weights stay finite */
static const double ERROR_PER_CLIMB = 0.5;
/* Nearer half an orbit, which takes π, an echo would mirror the start and its square would never change. */
static const double LONGEST_ECHO = 2.4;

void nuts_tree_init(Tree *tree, const NutsKernels *kernels, const Metric *metric, unsigned depth_limit) {
    size_t count = 3 * (size_t)depth_limit + 4;
    size_t width = metric->width;
    /* A climb is a gain in kinetic energy, which within the bulk has a variance of at most the dimension. */
    *tree = (Tree){.kernels = kernels,
                   .metric = metric,
                   .points = NEW(Phase, count),
                   .vectors = padded_new(count * VECTORS_PER_POINT, width),
                   .sums = padded_new(depth_limit + 1, width),
                   .scratch = padded_new(2, width),
                   .large_climb = 10 + 4 * sqrt((double)metric->dimension)};
    for (size_t i = 0; i < count; i++) {
        double *vectors = tree->vectors + i * VECTORS_PER_POINT * width;
        tree->points[i] = (Phase){.position = vectors,
                                  .gradient = vectors + width,
                                  .force = vectors + 2 * width,
                                  .momentum = vectors + 3 * width};
    }
}

void nuts_tree_free(Tree *tree) {
    free(tree->points);
    free(tree->vectors);
    free(tree->sums);
    free(tree->scratch);
}

void nuts_tree_whiten(Tree *tree) {
    tree->kernels->kick(tree->metric, nuts_tree_draw(tree), 0);
}

static uint64_t bit(unsigned point) {
    return (uint64_t)1 << point;
}

static double signed_step(const Tree *tree) {
    return tree->forward ? tree->plan.step_size : -tree->plan.step_size;
}

static void push_point(Tree *tree, unsigned point, double weight) {
    const double *momentum = tree->points[point].momentum;
    uint64_t below = tree->height ? tree->stack[tree->height - 1].held : 0;
    tree->stack[tree->height++] =
        (Subtree){{momentum, momentum, momentum}, point, point, point, weight, below | bit(point)};
}

/* Merges the two subtrees on top of the stack. True if that makes a U-turn. */
static bool merge(Tree *tree) {
    const Subtree *later = &tree->stack[--tree->height];
    unsigned level = tree->height - 1;
    Subtree *earlier = &tree->stack[level];
    double *sum = tree->sums + level * tree->metric->width;
    bool turned = tree->kernels->join(&earlier->momenta, &later->momenta, sum, tree->metric->width);
    earlier->momenta.last = later->momenta.last;
    earlier->momenta.sum = sum;
    earlier->last = later->last;
    earlier->weight += later->weight;
    earlier->held = (level ? tree->stack[level - 1].held : 0) | bit(earlier->first) | bit(earlier->last) |
                    bit(earlier->candidate);
    return turned;
}

static void drift(Tree *tree) {
    const Subtree *top = &tree->stack[tree->height - 1];
    uint64_t used = top->held | bit(tree->highest);
    tree->newest = (unsigned)__builtin_ctzll(~used);
    tree->kernels->drift(tree->metric, &tree->points[top->last], nuts_tree_newest(tree), signed_step(tree));
}

/* Turns the trajectory so that its last point is the end from which it grows. */
static void begin_subtree(Tree *tree) {
    bool forward = tree->directions >> tree->report.transition.depth & 1;
    Subtree *whole = &tree->stack[0];
    if (forward != tree->forward) {
        unsigned first = whole->first;
        whole->first = whole->last;
        whole->last = first;
        whole->momenta = (Momenta){whole->momenta.last, whole->momenta.first, whole->momenta.sum};
    }
    tree->forward = forward;
    tree->leaves = 0;
    double duration = tree->plan.step_size * (1U << tree->report.transition.depth);
    tree->picks = duration <= LONGEST_ECHO ? tree->echo_picks : tree->free_picks;
}

static uint64_t choose_directions(Tree *tree) {
    if (tree->plan.mode != TREE_CLIMBING)
        return random_bits(&tree->random);
    const Phase *start = nuts_tree_draw(tree);
    double slope = 0;
    tree->kernels->project((Rows){start->force, 1, tree->metric->width}, start->momentum, &slope);
    return slope > 0 ? UINT64_MAX : 0;
}

void nuts_tree_begin(Tree *tree, TreePlan plan, RandomKey key) {
    Phase *start = nuts_tree_draw(tree);
    tree->plan = plan;
    tree->random = random_stream(key);
    start->energy = tree->kernels->refresh(tree->metric, &tree->random, tree->scratch, start->momentum) -
                    start->log_density;
    tree->directions = choose_directions(tree);
    tree->start_energy = start->energy;
    tree->start_log_density = start->log_density;
    tree->report = (TreeReport){.transition.step_size = plan.step_size};
    tree->highest = tree->draw;
    tree->height = 0;
    push_point(tree, tree->draw, 1);
    begin_subtree(tree);
    drift(tree);
}

static bool finish(Tree *tree) {
    TreeReport *report = &tree->report;
    if (tree->points[tree->highest].log_density > tree->start_log_density + tree->large_climb &&
        tree->plan.mode != TREE_EXACT) {
        tree->draw = tree->highest;
        report->moved = true;
    }
    const Phase *draw = nuts_tree_draw(tree);
    report->climbed = draw->log_density > tree->start_log_density + tree->large_climb;
    report->transition.log_density = draw->log_density;
    report->transition.energy = draw->energy;
    report->transition.acceptance /= report->transition.steps;
    report->accuracy /= report->transition.steps;
    return false;
}

/* Keeps the highest point, and returns the error in the newest one's energy as a seeking tree sees it. */
static double seek(Tree *tree, double error) {
    double log_density = nuts_tree_newest(tree)->log_density;
    if (isfinite(error) && log_density > tree->points[tree->highest].log_density)
        tree->highest = tree->newest;
    double climb = tree->points[tree->highest].log_density - tree->start_log_density;
    return climb > tree->large_climb ? error / (ERROR_PER_CLIMB * climb) : error;
}

/* Puts the newest point on the stack. False if it has diverged. */
static bool weigh(Tree *tree, double error) {
    if (!isfinite(error))
        return false;
    tree->report.worst_error = error > tree->report.worst_error ? error : tree->report.worst_error;
    if (error > DIVERGENT_ERROR)
        return false;
    double weight = exp(-error < LARGEST_LOG_WEIGHT ? -error : LARGEST_LOG_WEIGHT);
    double acceptance = weight < 1 ? weight : 1;
    tree->report.transition.acceptance += acceptance;
    tree->report.accuracy += 2 * acceptance / (1 + weight);
    push_point(tree, tree->newest, weight);
    return true;
}

/* Gives the top two subtrees, which are about to merge, one candidate, each with a chance in proportion to
 * its weight. */
static void pick_candidate(Tree *tree, unsigned level) {
    Subtree *earlier = &tree->stack[tree->height - 2];
    const Subtree *later = earlier + 1;
    double pick = tree->forward ? tree->picks[level] : 1 - tree->picks[level];
    bool keep = pick * (earlier->weight + later->weight) < earlier->weight;
    earlier->candidate = keep ? earlier->candidate : later->candidate;
}

/* An echo pick is the uniform number that would have picked the start's half at this level. With these, a new
   subtree's candidate lies where the start lies in the old one, as nearly as the weights allow, and so a
   whole subtree away. The start is distributed by weight, so the picks are still uniform and independent, and
   the coupling of start and candidate is symmetric, which keeps detailed balance. */
static void draw_picks(Tree *tree, unsigned level, double start_share) {
    double pick = random_uniform(&tree->random);
    tree->free_picks[level] = pick;
    tree->echo_picks[level] = tree->forward ? pick * start_share : 1 - pick * start_share;
}

/* Adds a finished subtree to the trajectory, favouring its candidate. True if the trajectory goes on. */
static bool double_trajectory(Tree *tree) {
    NutsTransition *transition = &tree->report.transition;
    Subtree *whole = &tree->stack[0];
    const Subtree *added = &tree->stack[1];
    bool chosen = random_uniform(&tree->random) * whole->weight < added->weight;
    tree->draw = whole->candidate = chosen ? added->candidate : whole->candidate;
    tree->report.moved |= chosen;
    draw_picks(tree, transition->depth++, whole->weight / (whole->weight + added->weight));
    if (merge(tree))
        return false;
    transition->reached_depth_limit = transition->depth == tree->plan.depth_limit;
    return !transition->reached_depth_limit;
}

bool nuts_tree_grow(Tree *tree, double log_density) {
    NutsTransition *transition = &tree->report.transition;
    Phase *point = nuts_tree_newest(tree);
    point->log_density = log_density;
    point->energy = tree->kernels->kick(tree->metric, point, signed_step(tree)) - log_density;
    transition->steps++;
    double error = point->energy - tree->start_energy;
    if (!weigh(tree, tree->plan.mode == TREE_EXACT ? error : seek(tree, error))) {
        transition->divergent = true;
        return finish(tree);
    }
    for (unsigned level = 0; tree->leaves >> level & 1; level++) {
        pick_candidate(tree, level);
        if (merge(tree))
            return finish(tree);
    }
    tree->leaves++;
    if (tree->leaves >> transition->depth) {
        if (!double_trajectory(tree))
            return finish(tree);
        begin_subtree(tree);
    }
    drift(tree);
    return true;
}
