/* Tables of sites. */
#include "repl/actions.h"
#include "workflow/grid.h"

#include <math.h>

enum { MOST_ROWS = 50, WORST_ROWS = 5 };

typedef struct Pick {
    size_t position;
    double log_density;
} Pick;

static bool print_sites(Stage *stage, const Pick *picks, size_t first, size_t end, Error *error) {
    static const GridColumn COLUMNS[] = {
        {"", ALIGN_LEFT, 0},       {"site", ALIGN_RIGHT, 1},        {"line", ALIGN_RIGHT, 3},
        {"value", ALIGN_POINT, 0}, {"log density", ALIGN_POINT, 0}, {"distribution", ALIGN_LEFT, 2}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    Stop stop = stepper_start(&stage->stepper);
    size_t row = first;
    for (; row < end && stepper_seek(&stage->stepper, &stop, picks[row % MOST_ROWS].position, error); row++) {
        const Site *site = &stop.site;
        grid_cell(&grid, address_brief(site->address).text);
        buffer_format(&grid.text, "#%zu", stop.position);
        grid_end_cell(&grid);
        buffer_format(&grid.text, "%u", span_position(site->node->span).line);
        grid_end_cell(&grid);
        grid_cell(&grid, display_value(site->value).text);
        grid_cell(&grid, stop.forced ? "forced" : display_number(stop.log_density).text);
        grid_cell(&grid, site->distribution ? display_value(site_distribution(site)).text : "");
    }
    grid_print(stdout, &grid, terminal_width(stdout));
    stop_free(&stop);
    return row == end;
}

bool action_trace(Repl *repl, const char *operand, Error *error) {
    Stage *stage = repl->stage;
    Pick latest[MOST_ROWS];
    size_t count = 0;
    Stop stop = stepper_start(&stage->stepper);
    while (stop.position < stage->stop.position && stepper_next(&stage->stepper, &stop, error))
        if (stop.kind == STOP_SITE &&
            (*operand ? address_matches(stop.site.address, operand) : stop.site.kind == SITE_SAMPLE))
            latest[count++ % MOST_ROWS] = (Pick){.position = stop.position};
    stop_free(&stop);
    if (stop.position < stage->stop.position)
        return false;
    if (!count)
        display_say("%s%s", *operand ? "No site so far matches." : "There are no choices so far.",
                    stop_is_last(&stop) ? "" : " `:step` and `:continue` go on.");
    if (count > MOST_ROWS)
        display_say("The last %d of %zu; `:trace PATTERN` picks others.", MOST_ROWS, count);
    return print_sites(stage, latest, count > MOST_ROWS ? count - MOST_ROWS : 0, count, error);
}

bool action_worst(Repl *repl, const char *operand, Error *error) {
    uint64_t wanted = WORST_ROWS;
    if (!repl_read_count(operand, "the number of sites", &wanted, error))
        return false;
    if (!wanted)
        return error_set(error, NO_SPAN, "the number of sites must be at least 1");
    wanted = wanted < MOST_ROWS ? wanted : MOST_ROWS;
    Pick worst[MOST_ROWS + 1];
    size_t count = 0;
    Stop stop = stepper_start(&repl->stage->stepper);
    while (stepper_next(&repl->stage->stepper, &stop, error) && stop.kind == STOP_SITE) {
        Pick pick = {stop.position, isfinite(stop.log_density) ? stop.log_density : -INFINITY};
        size_t place = count;
        for (; place && worst[place - 1].log_density > pick.log_density; place--)
            worst[place] = worst[place - 1];
        worst[place] = pick;
        count += count < wanted;
    }
    stop_free(&stop);
    if (stop_is_last(&stop) && !count)
        display_say("The run has no sites.");
    return stop_is_last(&stop) && print_sites(repl->stage, worst, 0, count, error);
}
