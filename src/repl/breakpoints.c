/* Breakpoints are kept as they were typed, so that they outlast changes to the model. */
#include "repl/actions.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* Only `*` is special, since brackets belong to addresses. Quotes, and spaces after commas, are dropped. */
static void append_glob(Buffer *glob, const char *pattern) {
    for (const char *next = pattern; *next; next++) {
        if (strchr("[]?\\", *next))
            buffer_append_string(glob, "\\");
        if (*next != '"' && !(*next == ' ' && next > pattern && next[-1] == ','))
            buffer_append(glob, next, 1);
    }
}

/* A pattern also takes all that lies under what it names. */
bool address_matches(const Address *address, const char *pattern) {
    Buffer glob = {};
    Buffer name = {};
    append_glob(&glob, pattern);
    bool matches = false;
    for (; address && !matches; address = address->parent) {
        buffer_truncate(&name, 0);
        address_format(&name, address);
        matches = !strcmp(name.bytes, pattern) || !fnmatch(buffer_string(&glob), name.bytes, 0);
    }
    buffer_free(&glob);
    buffer_free(&name);
    return matches;
}

static const char *condition_of(const Breakpoint *breakpoint) {
    bool has_if = !strncmp(breakpoint->text, "if", 2) && strchr(" (", breakpoint->text[2]);
    return breakpoint->text + (has_if ? 2 + strspn(breakpoint->text + 2, " ") : 0);
}

static BreakKind kind_of(const char *text) {
    if (!text[strspn(text, "0123456789")])
        return BREAK_LINE;
    if (!strcasecmp(text + (*text == '-'), "inf") || !strcasecmp(text, "nan"))
        return BREAK_IMPOSSIBLE;
    return condition_of(&(Breakpoint){.text = text}) != text || strpbrk(text, "<>=") ? BREAK_CONDITION
                                                                                     : BREAK_ADDRESS;
}

/* A breakpoint that is ready for the current model. */
typedef struct Armed {
    const Breakpoint *breakpoint;
    Span line;
    Probe probe;
    bool has_run, has_failed;
    Error failure; /* the first */
} Armed;

static Span line_span(const Source *source, uint64_t line) {
    const char *start = source->text;
    for (uint64_t passed = 1; *start && passed < line; passed++) {
        start += strcspn(start, "\n");
        start += *start == '\n';
    }
    size_t offset = (size_t)(start - source->text);
    return (Span){source, (uint32_t)offset, line ? (uint32_t)(offset + strcspn(start, "\n")) : 0};
}

static bool touches(Span line, Span span) {
    return span.source == line.source && span.start < line.end && span.end > line.start;
}

static bool is_effect(const Node *node) {
    return node->kind == NODE_SAMPLE || node->kind == NODE_OBSERVE || node->kind == NODE_FACTOR ||
           node->kind == NODE_CONDITION;
}

/* A line with no effect of its own stands for the next that has one. */
static bool find_line(const Program *program, const char *text, Span *line, Error *error) {
    Span wanted = line_span(program->sources.items[0], strtoull(text, NULL, 10));
    *line = NO_SPAN;
    for (size_t index = 0; index < program->nodes.count; index++) {
        Span span = program->nodes.items[index]->span;
        if (is_effect(program->nodes.items[index]) && span.source == wanted.source &&
            span.end > wanted.start && (!line->source || span.start < line->start))
            *line = span;
    }
    if (line->source) {
        line->end = line->end > wanted.end ? line->end : wanted.end;
        return true;
    }
    error_set(error, NO_SPAN, "nothing is sampled, observed or weighed on line %s or after it", text);
    return error_hint(error, "`:list` shows the lines, and `:delete` removes a breakpoint");
}

static bool arm(Repl *repl, Armed *armed, Probe *probe, Error *error) {
    const Breakpoint *breakpoint = armed->breakpoint;
    if (breakpoint->kind == BREAK_LINE)
        return find_line(&repl->stage->project->program, breakpoint->text, &armed->line, error);
    return breakpoint->kind != BREAK_CONDITION ||
           repl_parse_probe(repl, probe, condition_of(breakpoint), error);
}

/* A condition that cannot be evaluated at a site, as when its names are out of scope, does not hold there. */
static bool holds(Armed *armed, const Stop *stop) {
    Value value = NO_VALUE;
    Error error;
    bool evaluated = stop_evaluate(stop, &armed->probe, &value, &error) == PAUSE_AT_END;
    if (evaluated && value.type != VALUE_BOOLEAN)
        evaluated = error_set(&error, NO_SPAN, "it gives %s, not true or false", value_describe(value).text);
    if (!evaluated && !armed->has_failed)
        armed->failure = error;
    armed->has_failed |= !evaluated;
    armed->has_run |= evaluated;
    value_release(value);
    return evaluated && value.integer;
}

static bool is_hit(Armed *armed, const Stop *stop) {
    switch (armed->breakpoint->kind) {
    case BREAK_LINE:
        return touches(armed->line, stop->site.node->span);
    case BREAK_ADDRESS:
        return address_matches(stop->site.address, armed->breakpoint->text);
    case BREAK_CONDITION:
        return holds(armed, stop);
    default:
        return !isfinite(stop->log_density);
    }
}

typedef struct Watch {
    Armed *armed;
    size_t count;
    bool was_finite;
} Watch;

static bool must_halt(void *context, const Stop *stop) {
    const Watch *watch = context;
    for (Armed *armed = watch->armed; armed < watch->armed + watch->count; armed++) {
        if (is_hit(armed, stop)) {
            display_say("Stopped at breakpoint %zu: %s%s", armed->breakpoint->number,
                        armed->breakpoint->kind == BREAK_LINE ? "line " : "", armed->breakpoint->text);
            return true;
        }
    }
    if (!watch->was_finite || isfinite(stop->log_density))
        return false;
    display_say("This is the first site whose log density is not finite.");
    return true;
}

bool action_continue(Repl *repl, const char *operand, Error *error) {
    (void)operand;
    const Stop *stop = &repl->stage->stop;
    Watch watch = {NEW(Armed, repl->breakpoints.count), 0, isfinite(stop->log_prior + stop->log_likelihood)};
    for (size_t index = 0; index < repl->breakpoints.count; index++) {
        Armed *armed = &watch.armed[watch.count];
        *armed = (Armed){.breakpoint = &repl->breakpoints.items[index]};
        if (arm(repl, armed, &armed->probe, error)) {
            watch.count++;
            continue;
        }
        display_say("Breakpoint %zu does not fit this model: %s.", armed->breakpoint->number, error->message);
        probe_free(&armed->probe);
    }
    bool advanced = repl_advance(repl, must_halt, &watch, error);
    for (Armed *armed = watch.armed; armed < watch.armed + watch.count; armed++) {
        if (armed->has_failed && !armed->has_run && stop->kind == STOP_END)
            display_say("Breakpoint %zu could not be tested at any site: %s.", armed->breakpoint->number,
                        armed->failure.message);
        probe_free(&armed->probe);
    }
    free(watch.armed);
    if (advanced)
        display_stop(repl);
    return advanced;
}

static void list_breakpoints(const Repl *repl) {
    for (size_t index = 0; index < repl->breakpoints.count; index++)
        display_say("Breakpoint %zu: %s", repl->breakpoints.items[index].number,
                    repl->breakpoints.items[index].text);
    if (!repl->breakpoints.count)
        display_say("There are no breakpoints; `:help break` shows how to set one.");
}

/* Only so far ahead, since the run may be endless. */
static bool may_match(Stage *stage, const char *pattern) {
    enum { SITES_AHEAD = 10000 };
    Stop stop = stepper_start(&stage->stepper);
    while (stop.position < SITES_AHEAD && stepper_next(&stage->stepper, &stop, &(Error){}) &&
           stop.kind == STOP_SITE && !address_matches(stop.site.address, pattern))
        continue;
    bool may = stop.kind != STOP_END;
    stop_free(&stop);
    return may;
}

bool action_break(Repl *repl, const char *operand, Error *error) {
    if (!*operand) {
        list_breakpoints(repl);
        return true;
    }
    Breakpoint breakpoint = {kind_of(operand), repl->breakpoints_made + 1, operand};
    Armed armed = {.breakpoint = &breakpoint};
    if (!arm(repl, &armed, &repl->probe, error))
        return false;
    repl->breakpoints_made++;
    VECTOR_PUSH(repl->breakpoints, breakpoint);
    if (breakpoint.kind == BREAK_LINE)
        display_line(repl, STYLE_PLAIN, "Breakpoint %zu at %s: %s", breakpoint.number,
                     display_place(repl, armed.line).text, display_source_line(armed.line).text);
    else
        display_say("Breakpoint %zu: %s%s", breakpoint.number, operand,
                    breakpoint.kind != BREAK_ADDRESS || may_match(repl->stage, operand)
                        ? ""
                        : " (no site of this run matches it)");
    return true;
}

bool action_delete(Repl *repl, const char *operand, Error *error) {
    uint64_t number = 0;
    if (!repl_read_count(operand, "the breakpoint's number", &number, error))
        return false;
    size_t before = repl->breakpoints.count;
    repl->breakpoints.count = 0;
    for (size_t index = 0; *operand && index < before; index++)
        if (repl->breakpoints.items[index].number != number)
            repl->breakpoints.items[repl->breakpoints.count++] = repl->breakpoints.items[index];
    if (!*operand || repl->breakpoints.count < before)
        return true;
    error_set(error, NO_SPAN, "there is no breakpoint %s", operand);
    return error_hint(error, "`:break` lists them");
}
