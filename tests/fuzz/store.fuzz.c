/* A byte that picks a sound store, one that picks a command, and then edits to the store. */
#include "harness.h"

#include "cli/cli.h"
#include "damage.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

#define RUN "run model.prob --seed 1 --threads 1 --store fuzzed.trace "
#define SMALL RUN "--chains 2 --draws 8 --warmup 20 "
#define READ " fuzzed.trace --threads 1"

static const char TABLE[] = "town,x,y\nEly,1,0.9\nGenève,2,\nEly,3,2.8\nGenève,4,5.2\n";
static const char MODULE[] = "fn centred(values) { pure values - mean(values) }";
static const char LINE[] =
    "import \"module.prob\"\ndata town, x, y, known\nsample a ~ Normal(known.m[0, 1], 2)\n"
    "sample level[levels(town)] ~ Normal(0, known.by[\"b\"])\n"
    "observe y ~ Normal(level[town] + a * centred(x), 1)";
#define LINE_DATA "--data table.csv --set known={m:eye(2),by:keyed([\"b\",\"a\"],[2,true])} "
static const char ROWS[] = "data t\nsample a ~ Normal(0, 2)\nsample k ~ Poisson(2)\n"
                           "plate row in t { observe row.y ~ Normal(a * row.x + k, 1) }";
static const char VARYING[] = "sample a ~ Poisson(2)\nsample wide ~ Bernoulli(0.5)\n"
                              "for i in 0..a { sample x[i] ~ Dirichlet([1, 2]) }\n"
                              "observe 1.5 ~ Normal(a, 1)\npure if a > 1 then \"many\" else wide";
static const char CLOSED[] =
    "sample a ~ Beta(1, 1)\nsample k ~ Categorical(keyed([\"u\", \"v\"], [0.3, 0.7]))\n"
    "observe 3 ~ Binomial(5, a)";
static const char SMOOTH[] = "data y = [1, 2, 2.5]\nsample a ~ Normal(0, 2)\nsample s ~ Exponential(1)\n"
                             "observe y ~ Normal(a, s)";

static const struct {
    const char *model, *commands[2];
} ORIGINALS[] = {
    {LINE, {SMALL LINE_DATA "--method nuts --target-accept 0.8"}},
    {LINE, {SMALL LINE_DATA "--given a=1 --do level[Ely]=2", "predict --seed 1 --fresh level" READ}},
    {ROWS, {SMALL "--data t=table.csv --target-accept 0.8"}},
    {VARYING, {RUN "--chains 2 --draws 40 --warmup 5 --method mh"}},
    {CLOSED, {RUN "--chains 2 --draws 8 --method exact"}},
    {SMOOTH, {RUN "--method importance --particles 30"}},
    {SMOOTH, {RUN "--method smc --particles 30"}},
    {SMOOTH, {RUN "--draws 8 --method laplace"}},
    {SMOOTH, {RUN "--method map"}},
    {VARYING, {"prior model.prob --chains 1 --draws 8 --seed 1 --threads 1 --store fuzzed.trace"}},
};

static const char *const USES[] = {
    "runs fuzzed.trace",
    "runs fuzzed.trace --json",
    "runs fuzzed.trace --delete 1",
    "summary --mode --quantiles 0.1" READ,
    "summary --json" READ,
    "export --format csv" READ,
    "export --json" READ,
    "export --format stan-csv --out stan" READ,
    "export --log-lik --predictive" READ,
    "replay fuzzed.trace --draw 1",
    "replay fuzzed.trace --chain 1 --json",
    "replay fuzzed.trace --divergences",
    "resume --draws 44" READ,
    "resume" READ,
    "verify" READ,
    "query" READ " a+1",
    "predict --seed 1 --no-store" READ,
    "loo" READ,
    "sensitivity" READ,
    "plot" READ,
    "report --out report.html" READ,
};

/* As `prob` would, but what it prints is kept only to check it. */
static void run_command(const char *line, bool is_limited) {
    char *copy = memory_check(strdup(line));
    VECTOR(char *) words = {};
    for (char *rest = copy; rest;)
        VECTOR_PUSH(words, strsep(&rest, " "));
    VECTOR_PUSH(words, NULL);
    const Command *command = command_find(&(Suggestion){.word = words.items[0]});
    Invocation call = {.interrupt.watching = true}; /* the timer does that thread's job */
    Error error = {};
    EXPECT(command && arguments_parse(&call.arguments, &command->grammar, words.items + 1, &error),
           "`prob %s` is no command", line);
    call.operand = call.arguments.operands.items[0];
    call.options = call.arguments.options;

    char *printed = NULL;
    size_t length = 0;
    FILE *streams[] = {stdout, stderr};
    stdout = open_memstream(&printed, &length);
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){});
    atomic_bool unheeded = false;
    timer_t timer = stop_soon(is_limited ? &call.interrupt.raised : &unheeded);
    bool done = command->run(&call, &error);
    timer_delete(timer);
    fclose(stdout);
    fclose(stderr);
    stdout = streams[0];
    stderr = streams[1];

    EXPECT(done || is_limited, "`prob %s` fails: %s", line, error.message);
    if (!done) {
        expect_error(&error);
    } else if (call.options[OPTION_JSON].given) {
        json_error_t flaw;
        json_t *json = json_loadb(printed, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &flaw);
        EXPECT(json, "`prob %s` prints no JSON: %s", line, flaw.text);
        json_decref(json);
    }
    call.interrupt.watching = false;
    invocation_close(&call);
    free(printed);
    free(words.items);
    free(copy);
}

/* This build makes it, once, since it resumes only its own runs. */
static void copy_original(size_t index) {
    char name[32];
    snprintf(name, sizeof name, "%zu.trace", index);
    if (access(name, F_OK)) {
        unlink("fuzzed.trace");
        scratch_write("model.prob", ORIGINALS[index].model, strlen(ORIGINALS[index].model));
        scratch_write("module.prob", MODULE, strlen(MODULE));
        scratch_write("table.csv", TABLE, strlen(TABLE));
        for (size_t step = 0; step < COUNT_OF(ORIGINALS->commands) && ORIGINALS[index].commands[step]; step++)
            run_command(ORIGINALS[index].commands[step], false);
        rename("fuzzed.trace", name);
    }
    Buffer bytes = {};
    EXPECT(buffer_read_file(&bytes, name, INT32_MAX, &(Error){}), "cannot read %s", name);
    scratch_write("fuzzed.trace", bytes.bytes, bytes.length);
    buffer_free(&bytes);
}

void fuzz_one(const Input *input) {
    Cursor bytes = input->whole;
    uint8_t picks[2];
    CURSOR_GET(&bytes, picks);
    copy_original(picks[0] % COUNT_OF(ORIGINALS));
    damage_store("fuzzed.trace", &bytes);
    run_command(USES[picks[1] % COUNT_OF(USES)], true);
}
