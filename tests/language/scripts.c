/* Runs each script in the folders beside this file. script.h describes the format. */
#include "../support/shell.h"
#include "script.h"

#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <glob.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { PATH_SIZE = 128, METHOD_COUNT = 3 };
static const double RELATIVE_TOLERANCE = 1e-9;

/* A trial needs only enough draws to meet its error. */
static const char TRIAL_DRAWS[] = "--chains 1 --draws 50";
static const char *const METHODS[METHOD_COUNT] = {"prior", "run --method mh", "run --method nuts"};

typedef struct Outcome {
    const char *command;
    ShellResult result;
} Outcome;

typedef struct Runner {
    Script script;
    Shell shell;
    const char *run; /* the argument of the latest `run` */
    Outcome outcomes[METHOD_COUNT];
    size_t outcome_count, checks;
} Runner;

static void check(Runner *runner, bool holds, const Line *line, const Outcome *outcome, const char *wanted) {
    runner->checks++;
    cr_expect(holds, "%s:%zu: wanted %s, but `%s` ended with status %d:\n%.900s%.900s", runner->script.path,
              line->number, wanted, outcome->command, outcome->result.status, outcome->result.err,
              line->mark == MARK_ERROR ? "" : outcome->result.out);
}

static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

/* Cuts the first piece off `*rest`, which is NULL after the last. */
static char *next_piece(char **rest, const char *separator) {
    char *piece = *rest;
    char *end = strstr(piece, separator);
    *rest = end ? end + strlen(separator) : NULL;
    if (end)
        *end = '\0';
    return piece;
}

static void run_command(Runner *runner, const char *command) {
    runner->outcomes[runner->outcome_count++] =
        (Outcome){arena_string(&runner->shell.arena, command), shell_run(&runner->shell, "%s", command)};
}

static void run_prob(Runner *runner, const char *command, const char *options, const Line *tried) {
    bool samples = after(command, "prior") || after(command, "run");
    Buffer text = {};
    buffer_format(&text, "prob %s %s script.prob --json", command, options);
    if (samples)
        buffer_format(&text, " --seed 1 --no-store %s",
                      tried && !strstr(text.bytes, "--draws") ? TRIAL_DRAWS : "");
    run_command(runner, text.bytes);
    buffer_free(&text);
}

static void run_model(Runner *runner, const Line *tried) {
    Buffer model = script_model(&runner->script, tried);
    shell_write(&runner->shell, "script.prob", model.bytes);
    buffer_free(&model);
    runner->outcome_count = 0;
    const char *every = after(runner->run, "every method");
    const char *options = every ? every : after(runner->run, "each posterior");
    if (!options)
        run_prob(runner, runner->run, "", tried);
    for (size_t method = !every; options && method < METHOD_COUNT; method++)
        run_prob(runner, METHODS[method], options, tried);
}

/* The start of a message about `line`, with the column of `code` if that is given. */
static void append_place(Buffer *text, const Line *line, const char *code) {
    buffer_format(text, "script.prob:%zu:", line->number);
    if (!code)
        return;
    const char *found = strstr(line->code, code);
    cr_assert(found, "line %zu does not hold `%s`", line->number, code);
    Source source = {.text = line->code};
    buffer_format(text, "%u: ", span_position((Span){&source, (uint32_t)(found - line->code), 0}).column);
}

/* The message without the lines of source that it shows, which would match too easily. */
static const char *without_excerpts(Runner *runner, const char *message) {
    Buffer text = {};
    for (char *rest = arena_string(&runner->shell.arena, message); rest;) {
        const char *line = next_piece(&rest, "\n");
        if (line[strspn(line, " 0123456789")] != '|')
            buffer_format(&text, "%s\n", line);
    }
    const char *kept = arena_string(&runner->shell.arena, buffer_string(&text));
    buffer_free(&text);
    return kept;
}

static void check_message(Runner *runner, const Line *line, const Outcome *outcome) {
    const char *message = without_excerpts(runner, outcome->result.err);
    const char *code = NULL;
    bool warns = line->mark == MARK_WARNING;
    check(runner, outcome->result.status == !warns, line, outcome, warns ? "success" : "status 1");
    if (outcome->result.status != !warns)
        return;
    for (char *rest = arena_string(&runner->shell.arena, line->argument); rest;) {
        const char *piece = next_piece(&rest, " | ");
        if (*piece == '^')
            code = piece + 1;
        else
            check(runner, strstr(message, piece), line, outcome, piece);
    }
    if (line->mark == MARK_REFUSED)
        return;
    check(runner, strstr(message, "hint: "), line, outcome, "a hint");
    Buffer place = {};
    append_place(&place, line, code);
    check(runner, warns ? strstr(message, place.bytes) : after(message, place.bytes), line, outcome,
          place.bytes);
    buffer_free(&place);
}

static bool json_close(json_t *found, json_t *wanted, double tolerance) {
    if (json_is_number(found) && json_is_number(wanted))
        return fabs(json_number_value(found) - json_number_value(wanted)) <=
               tolerance + RELATIVE_TOLERANCE * fabs(json_number_value(wanted));
    if (!json_is_array(found) || !json_is_array(wanted))
        return json_equal(found, wanted);
    bool close = json_array_size(found) == json_array_size(wanted);
    for (size_t index = 0; close && index < json_array_size(found); index++)
        close = json_close(json_array_get(found, index), json_array_get(wanted, index), tolerance);
    return close;
}

static void check_value(Runner *runner, const Line *line, json_t *found, const char *expectation,
                        const char *command) {
    char *rest = arena_string(&runner->shell.arena, expectation);
    json_t *wanted = json_loads(next_piece(&rest, " +- "), JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    cr_assert(wanted, "%s:%zu: not JSON: %s", runner->script.path, line->number, expectation);
    char *text = json_dumps(found, JSON_ENCODE_ANY);
    runner->checks++;
    cr_expect(json_close(found, wanted, rest ? strtod(rest, NULL) : 0), "%s:%zu: wanted %s, but `%s` gave %s",
              runner->script.path, line->number, expectation, command, text ? text : "nothing");
    free(text);
    json_decref(wanted);
}

static json_t *listing(json_t *document) {
    json_t *variables = json_object_get(document, "variables");
    return variables ? variables : json_object_get(document, "sites");
}

static void check_expectation(Runner *runner, const Line *line, const Outcome *outcome) {
    json_t *document = shell_parse(&runner->shell, outcome->result.out);
    char *wanted = arena_string(&runner->shell.arena, line->argument);
    char *path = next_piece(&wanted, " = ");
    json_t *found = strchr(path, '/') ? listing(document) : document;
    while (path)
        found = json_object_get(found, next_piece(&path, "/"));
    check_value(runner, line, found, wanted, outcome->command);
}

static void check_names(Runner *runner, const Line *line, const Outcome *outcome) {
    json_t *listed = listing(shell_parse(&runner->shell, outcome->result.out));
    for (char *rest = arena_string(&runner->shell.arena, line->argument); rest;) {
        const char *name = next_piece(&rest, ", ");
        cr_expect_eq(json_object_del(listed, name), 0, "%s:%zu: `%s` does not report %s", runner->script.path,
                     line->number, outcome->command, name);
    }
    runner->checks++;
    cr_expect_eq(json_object_size(listed), 0, "%s:%zu: `%s` also reports %s", runner->script.path,
                 line->number, outcome->command, json_object_iter_key(json_object_iter(listed)));
}

static void check_outcome(Runner *runner, const Line *line, const Outcome *outcome) {
    switch (line->mark) {
    case MARK_RUN:
    case MARK_SHELL:
        if (line[1].mark != MARK_REFUSED) /* a script ends with an empty line */
            check(runner, !outcome->result.status, line, outcome, "success");
        break;
    case MARK_ACCEPTED:
        check(runner, !outcome->result.status && !strstr(outcome->result.err, "script.prob:"), line, outcome,
              "no error or warning about the source");
        break;
    case MARK_EXPECT:
        check_expectation(runner, line, outcome);
        break;
    case MARK_NAMES:
        check_names(runner, line, outcome);
        break;
    default:
        check_message(runner, line, outcome);
    }
}

static void run_line(Runner *runner, const Line *line) {
    if (line->mark == MARK_RUN) {
        runner->run = line->argument;
        run_model(runner, NULL);
    } else if (line->mark == MARK_SHELL) {
        runner->outcome_count = 0;
        run_command(runner, line->argument);
    } else if (line->mark >= MARK_ERROR) {
        run_model(runner, line);
    }
    cr_assert_gt(runner->outcome_count, 0, "%s:%zu: nothing has run", runner->script.path, line->number);
    for (size_t index = 0; index < runner->outcome_count; index++)
        check_outcome(runner, line, &runner->outcomes[index]);
}

static json_t *evaluate_values(Runner *runner) {
    Buffer program = script_values(&runner->script);
    shell_write(&runner->shell, "values.prob", program.bytes);
    buffer_free(&program);
    ShellResult result = shell_run(&runner->shell, "prob eval --json \"$(cat values.prob)\"");
    cr_assert_eq(result.status, 0, "%s: %s", runner->script.path, result.err);
    return json_object_get(shell_parse(&runner->shell, result.out), "value");
}

static void free_paths(struct criterion_test_params *parameters) {
    cr_free(parameters->params);
}

typedef struct ScriptPath {
    char text[PATH_SIZE];
} ScriptPath;

ParameterizedTestParameters(language, script) {
    glob_t found;
    if (glob("tests/language/*/*.prob", 0, NULL, &found))
        abort();
    size_t count = found.gl_pathc;
    ScriptPath *paths = cr_calloc(count, sizeof *paths);
    for (size_t index = 0; index < count; index++)
        snprintf(paths[index].text, PATH_SIZE, "%s", found.gl_pathv[index]);
    globfree(&found);
    return cr_make_param_array(ScriptPath, paths, count, free_paths);
}

ParameterizedTest(ScriptPath *path, language, script) {
    Runner runner = {.script = script_read(path->text), .shell = shell_open(), .run = "prior"};
    char *root = getcwd(NULL, 0);
    shell_succeed(&runner.shell, "cp -R '%s'/tests/language/files/* .", root);
    free(root);
    json_t *values = NULL;
    size_t value_count = 0;
    for (size_t index = 0; index < runner.script.lines.count; index++) {
        const Line *line = &runner.script.lines.items[index];
        if (line->mark == MARK_VALUE) {
            values = values ? values : evaluate_values(&runner);
            check_value(&runner, line, json_array_get(values, value_count++), line->argument, line->code);
        } else if (line->mark != MARK_NONE) {
            run_line(&runner, line);
        }
    }
    cr_expect_gt(runner.checks, 0, "%s checks nothing", path->text);
    shell_close(&runner.shell);
    script_free(&runner.script);
}
