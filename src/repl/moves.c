/* Commands that move through the run. */
#include "repl/actions.h"

/* After Ctrl-C: the stop's position has been reached before, so going there again ends. */
static bool recover(Repl *repl, Error *error) {
    Stage *stage = repl->stage;
    size_t position = stage->stop.position;
    do {
        atomic_store(repl->interrupted, false);
        stop_free(&stage->stop);
        stage->stop = stepper_start(&stage->stepper);
    } while (!stepper_seek(&stage->stepper, &stage->stop, position, &(Error){}));
    display_stop(repl);
    return error_mark(error, ERROR_INTERRUPTED);
}

static bool go_to(Repl *repl, size_t position, Error *error) {
    if (!stepper_seek(&repl->stage->stepper, &repl->stage->stop, position, error))
        return recover(repl, error);
    display_stop(repl);
    return true;
}

bool repl_advance(Repl *repl, Halts *halts, void *context, Error *error) {
    Stop *stop = &repl->stage->stop;
    do {
        if (!stepper_next(&repl->stage->stepper, stop, error))
            return recover(repl, error);
    } while (!stop_is_last(stop) && !halts(context, stop));
    return true;
}

bool action_step(Repl *repl, const char *operand, Error *error) {
    uint64_t count = 1;
    return repl_read_count(operand, "the number of sites", &count, error) &&
           go_to(repl, count > SITE_LIMIT ? SIZE_MAX : repl->stage->stop.position + count, error);
}

bool action_back(Repl *repl, const char *operand, Error *error) {
    uint64_t count = 1;
    size_t position = repl->stage->stop.position;
    return repl_read_count(operand, "the number of sites", &count, error) &&
           go_to(repl, count < position ? position - count : 0, error);
}

bool action_goto(Repl *repl, const char *operand, Error *error) {
    uint64_t position = 0;
    return repl_read_count(operand + (*operand == '#'), "the site's number", &position, error) &&
           go_to(repl, position, error);
}

typedef struct Passing {
    Places before; /* of the stop that it starts from, and then of the one that it has come to */
    Places inside; /* the last is what it passes over */
    bool has_entered;
} Passing;

static size_t shared_places(const Places *left, const Places *right) {
    size_t count = 0;
    while (count < left->count && count < right->count &&
           left->items[count].node == right->items[count].node &&
           left->items[count].iteration == right->items[count].iteration)
        count++;
    return count;
}

/* It passes over the outermost place that the first step enters, or else the innermost that it stays in. */
static bool has_left(void *context, const Stop *stop) {
    Passing *passing = context;
    Places *inside = &passing->inside;
    walker_places(&stop->walker, passing->has_entered ? &passing->before : inside);
    size_t shared = shared_places(&passing->before, inside);
    if (!passing->has_entered) {
        inside->count = shared < inside->count ? shared + 1 : inside->count;
        passing->has_entered = inside->count;
        return !inside->count;
    }
    size_t last = inside->count - 1;
    return shared < last || passing->before.count <= last ||
           passing->before.items[last].node != inside->items[last].node;
}

bool action_next(Repl *repl, const char *operand, Error *error) {
    (void)operand;
    const Stop *stop = &repl->stage->stop;
    size_t start = stop->position;
    Passing passing = {};
    walker_places(&stop->walker, &passing.before);
    bool advanced = repl_advance(repl, has_left, &passing, error);
    free(passing.before.items);
    free(passing.inside.items);
    if (!advanced)
        return false;
    size_t position = stop->position - (passing.has_entered && stop->kind != STOP_ERROR);
    if (position > start + 1)
        display_line(repl, STYLE_FAINT, "… passed over %zu site%s", position - start - 1,
                     position == start + 2 ? "" : "s");
    return go_to(repl, position, error);
}

static void display_enclosing(const Repl *repl, const Place *place) {
    Span span = place->node->span;
    const Loop *loop = &place->node->loop;
    if (place->kind == PLACE_CALL)
        display_line(repl, STYLE_PLAIN, "in the call of %s, %s: %s",
                     place->callee->name ? place->callee->name->bytes : "fn", display_place(repl, span).text,
                     display_source_line(span).text);
    else if (place->kind == PLACE_LOOP)
        display_line(repl, STYLE_PLAIN, "at key %s of the %s%s%s, %s: %s", display_value(place->key).text,
                     place->node->kind == NODE_PLATE ? "plate" : "loop", loop->item_name ? " over " : "",
                     loop->item_name ? loop->item_name->bytes : "", display_place(repl, span).text,
                     display_source_line(span).text);
}

bool action_where(Repl *repl, const char *operand, Error *error) {
    enum { SHOWN_AT_EACH_END = 10 };
    (void)operand;
    (void)error;
    Places places = {};
    walker_places(&repl->stage->stop.walker, &places);
    for (size_t index = 0; index < places.count; index++) {
        if (index == SHOWN_AT_EACH_END && places.count > 2 * SHOWN_AT_EACH_END) {
            display_line(repl, STYLE_FAINT, "… %zu more", places.count - 2 * SHOWN_AT_EACH_END);
            index = places.count - SHOWN_AT_EACH_END;
        }
        display_enclosing(repl, &places.items[index]);
    }
    free(places.items);
    display_stop(repl);
    return true;
}
