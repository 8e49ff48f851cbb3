/* Sites, totals and messages, as the prompt prints them. */
#include "repl/state.h"
#include "workflow/show.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { DIGITS = 5 };

void display_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_anew(format, arguments);
    va_end(arguments);
    terminal_print_wrapped(stdout, text, 0);
    free(text);
}

static bool fits(const char *text, size_t length, size_t spare) {
    size_t width = terminal_width(stdout);
    return !width || text_width(text, length) + spare <= width;
}

void display_line(const Repl *repl, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_anew(format, arguments);
    va_end(arguments);
    size_t length = strlen(text);
    bool cut = !fits(text, length, 0);
    while (cut && length && (text_continues_character(text[length]) || !fits(text, length, 1)))
        length--;
    fputs(terminal_style(style, repl->coloured && style), stdout);
    text_print(stdout, text, length);
    printf("%s%s\n", cut ? "…" : "", terminal_style(STYLE_PLAIN, repl->coloured && style));
    free(text);
}

/* Hints name the command line's options, for which the prompt has a command. */
static void reword_hint(Error *error) {
    Buffer hint = {};
    for (const char *next = error->hint; *next;) {
        bool binds =
            !strncmp(next, "--data ", strlen("--data ")) || !strncmp(next, "--set ", strlen("--set "));
        buffer_append(&hint, binds ? ":data" : next, binds ? strlen(":data") : 1);
        next += binds ? strcspn(next, " ") : 1;
    }
    error_hint(error, "%s", buffer_string(&hint));
    buffer_free(&hint);
}

void display_error(const char *severity, const Error *error) {
    Error reworded = *error;
    reword_hint(&reworded);
    fflush(stdout);
    error_print(stderr, severity, &reworded);
}

Phrase display_number(double number) {
    Phrase phrase;
    if (isnan(number))
        return (Phrase){"NaN"};
    bool plain = fabs(number) >= 1e4 && fabs(number) < 1e12;
    snprintf(phrase.text, sizeof phrase.text, plain ? "%.*f" : "%.*g", plain ? 1 : DIGITS, number + 0.0);
    return phrase;
}

/* The length of the quoted text, word or single byte that starts here. */
static size_t piece_length(const char *text) {
    size_t length = 1;
    if (*text == '"') {
        while (text[length] && text[length] != '"')
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
        return length + (text[length] == '"');
    }
    while (isalnum((unsigned char)*text) && (isalnum((unsigned char)text[length]) || text[length] == '_'))
        length++;
    return length;
}

Phrase display_value(Value value) {
    Buffer full = {};
    Buffer rounded = {};
    show_value(&full, value);
    for (const char *next = buffer_string(&full); *next && rounded.length < sizeof(Phrase);) {
        size_t length = piece_length(next);
        if (isdigit((unsigned char)*next) && next[length] == '.') {
            char *end = NULL;
            buffer_append_string(&rounded, display_number(strtod(next, &end)).text);
            next = end;
        } else {
            buffer_append(&rounded, next, length);
            next += length;
        }
    }
    buffer_free(&full);
    return phrase_take(&rounded);
}

Phrase display_place(const Repl *repl, Span span) {
    Buffer text = {};
    bool in_model = span.source == repl->stage->project->program.sources.items[0];
    buffer_format(&text, "%s%s%u", in_model ? "line" : span.source->name, in_model ? " " : ":",
                  span_position(span).line);
    return phrase_take(&text);
}

Phrase display_source_line(Span span) {
    const char *start = span.source->text + span.start;
    while (start > span.source->text && start[-1] != '\n')
        start--;
    start += strspn(start, " \t");
    Buffer text = {};
    buffer_append(&text, start, strcspn(start, "\r\n"));
    return phrase_take(&text);
}

static const char *verb_of(const Stop *stop) {
    static const char *const VERBS[] = {[SITE_SAMPLE] = "sample",
                                        [SITE_OBSERVE] = "observe",
                                        [SITE_FACTOR] = "factor",
                                        [SITE_CONDITION] = "condition"};
    if (stop->forced || stop->simulated || stop->site.given)
        return stop->forced ? "force" : stop->simulated ? "simulate" : "given";
    return stop->site.kind == SITE_SAMPLE && stop->site.node->kind == NODE_OBSERVE ? "impute"
                                                                                   : VERBS[stop->site.kind];
}

void display_site(const Repl *repl, const Stop *stop) {
    const Site *site = &stop->site;
    Style style = isfinite(stop->log_density) ? STYLE_NAME : STYLE_ALARM;
    Buffer parts[3] = {};
    buffer_format(&parts[0], "#%zu %s %s = %s", stop->position, verb_of(stop),
                  address_brief(site->address).text, display_value(site->value).text);
    if (site->distribution)
        buffer_format(&parts[1], "  ~ %s", display_value(site_distribution(site)).text);
    if (!stop->forced)
        buffer_format(&parts[2], "  log %s %s", site->distribution ? "density" : "weight",
                      display_number(stop->log_density).text);
    Buffer line = {};
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        const char *part = buffer_string(&parts[index]);
        if (line.length && *part && !fits(line.bytes, line.length, text_width(part, strlen(part)))) {
            display_line(repl, style, "%s", line.bytes);
            buffer_truncate(&line, 0);
        }
        buffer_append_string(&line, part);
        buffer_free(&parts[index]);
    }
    display_line(repl, style, "%s", line.bytes);
    buffer_free(&line);
    Phrase support;
    if (!isfinite(stop->log_density) && site->distribution &&
        !distribution_admits(site->distribution, site->value, false, &support))
        display_say("This value is impossible here: it must be %s.", support.text);
}

void display_totals(const Stop *stop) {
    display_say("log prior %s, log likelihood %s, total %s", display_number(stop->log_prior).text,
                display_number(stop->log_likelihood).text,
                display_number(stop->log_prior + stop->log_likelihood).text);
}

void display_warnings(Repl *repl) {
    Stage *stage = repl->stage;
    const Warnings *warnings = &stage->stepper.session.world.warnings;
    while (stage->warnings_shown < warnings->count)
        display_error("warning", &warnings->items[stage->warnings_shown++]);
}

static void display_end(Stage *stage) {
    const Stop *stop = &stage->stop;
    Value result = walker_result(&stop->walker);
    Error unused;
    display_say("The run ended after %zu site%s%s%s", stop->position - 1, stop->position == 2 ? "" : "s",
                result.type ? ", with " : ".", result.type ? display_value(result).text : "");
    display_totals(stop);
    if (!session_check_used(&stage->stepper.session, &unused))
        display_error("warning", &unused);
}

void display_stop(Repl *repl) {
    const Stop *stop = &repl->stage->stop;
    const Text *unbound = stage_unbound(repl->stage);
    display_warnings(repl);
    if (stop->kind == STOP_START) {
        display_say("At the start of the run.");
    } else if (stop->kind == STOP_END) {
        display_end(repl->stage);
    } else if (stop->kind == STOP_SITE) {
        Span span = stop->site.node->span;
        display_line(repl, STYLE_FAINT, "%s: %s", display_place(repl, span).text,
                     display_source_line(span).text);
        display_site(repl, stop);
        display_totals(stop);
    } else if (unbound) {
        display_say("The run needs data for `%s`: use `:data FILE`, `:data %s=FILE` or `:data %s=VALUE`.",
                    unbound->bytes, unbound->bytes, unbound->bytes);
    } else {
        display_error("error", &stop->error);
        display_say("The run stops at this error. Expressions see its scope, and `:back` rewinds.%s",
                    stop->error.kind == ERROR_REJECTED ? " `:set` and `:seed N` try other choices." : "");
    }
}
