/* Pairs of quantities, with the divergent draws marked. */
#include "plot/study.h"

#include <math.h>

enum { MOST_QUANTITIES = 4, MOST_NAMED = 8, MOST_POINTS = 800 };

static bool is_real_choice(const Variable *variable) {
    return variable_varies(variable) && variable->quantity->role == QUANTITY_CHOICE &&
           variable->types & 1U << VALUE_REAL;
}

typedef struct Side {
    const char *label;
    double *numbers;
} Side;

/* Whole numbers are jittered, or they would hide each other. With divergences, a skewed positive quantity
   goes on a log scale, which opens up the neck of a funnel. */
static bool read_side(Side *side, Study *study, const Variable *variable, Arena *arena, Error *error) {
    Column column;
    if (!study_column(study, variable, &column, error))
        return false;
    const ColumnSummary *figures = &variable->figures;
    bool whole = !(variable->types & 1U << VALUE_REAL);
    bool logged = study->facts->divergences && !whole && figures->hdi_high > 10 * figures->hdi_low;
    for (size_t draw = 0; draw < column.count; draw++)
        logged &= !(column.numbers[draw] <= 0);
    Buffer label = {};
    buffer_format(&label, "%s%s", logged ? "log " : "", variable->quantity->name);
    *side = (Side){arena_string(arena, label.bytes), ARENA_NEW(arena, double, column.count)};
    uint64_t stream = hash_bytes(label.bytes, label.length);
    buffer_free(&label);
    for (size_t draw = 0; draw < column.count; draw++) {
        double jitter = whole ? (double)(hash_combine(stream, draw) % 1001) / 2500 - 0.2 : 0;
        side->numbers[draw] = logged ? log(column.numbers[draw]) : column.numbers[draw] + jitter;
    }
    return true;
}

static void describe_pair(Plots *plots, const Study *study, Side x, Side y) {
    size_t total = study->facts->total_draws;
    Plot *plot = plots_add(plots, "");
    plot->title = plot_text(plot, "%s against %s", y.label, x.label);
    plot->x_label = arena_string(&plot->texts, x.label);
    plot->y_label = arena_string(&plot->texts, y.label);
    Curve *cloud = plot_add_curve(plot, NULL, MARK_SCATTER, INK_FIT, WEIGHT_FAINT);
    for (size_t pick = 0; pick < total; pick += 1 + (total - 1) / MOST_POINTS) {
        size_t draw = study->picks[pick];
        if (isfinite(x.numbers[draw]) && isfinite(y.numbers[draw]))
            curve_add(cloud, x.numbers[draw], y.numbers[draw]);
    }
    if (!cloud->points.count)
        plot_say(&plot->caption, "No draw shown has both.");
    if (!study->facts->divergences)
        return;
    Curve *marks = plot_add_curve(plot, "divergence", MARK_SCATTER, INK_ALARM, WEIGHT_USUAL);
    size_t stride = 1 + study->facts->divergences / MOST_POINTS;
    for (size_t draw = 0, met = 0; draw < total; draw++)
        if (study->statistics[draw].divergent && met++ % stride == 0)
            curve_add(marks, x.numbers[draw], y.numbers[draw]);
}

bool describe_pairs(Plots *plots, Study *study, Error *error) {
    bool named = study->request.summary.only.count;
    Chosen chosen = {};
    Arena arena = {};
    Side sides[MOST_NAMED];
    bool described =
        study_choose(study, named ? variable_varies : is_real_choice,
                     named ? MOST_NAMED / STUDY_NAMED_FACTOR : MOST_QUANTITIES, &chosen, &plots->note, error);
    if (study->summarized && chosen.count < 2) {
        error_set(error, NO_SPAN, "a pairs plot needs two %s",
                  named ? "numbers that vary" : "continuous choices");
        described = error_hint(error, "name any two quantities, as in --only a,b");
    }
    for (size_t second = 0; described && second < chosen.count; second++) {
        described = read_side(&sides[second], study, chosen.items[second], &arena, error);
        for (size_t first = 0; described && first < second; first++)
            describe_pair(plots, study, sides[first], sides[second]);
    }
    arena_free(&arena);
    free((void *)chosen.items);
    return described;
}
