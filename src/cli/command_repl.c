/* `prob repl`. */
#include "cli/cli.h"
#include "repl/repl.h"

static bool run_repl(Invocation *call, Error *error) {
    const OptionValue *options = call->options;
    ReplRequest request = {.project = invocation_request(call, (ProjectRequest){.path = call->operand}),
                           .run = (int64_t)options[OPTION_RUN].whole,
                           .interrupted = &call->interrupt.raised};
    if (!call->operand &&
        (options[OPTION_DO].given || options[OPTION_GIVEN].given || options[OPTION_RUN].given)) {
        error_set(error, NO_SPAN, "--do and --given need a model, and --run needs a store");
        return error_mark(error, ERROR_USAGE);
    }
    if (!invocation_choose_seed(call, &request.seed, error))
        return false;
    interrupt_watch(&call->interrupt);
    call->has_reported_failure = !repl_run(&request);
    return true;
}

const Command COMMAND_REPL = {
    .grammar = {"repl", "FILE", .operand_is_optional = true,
                .options = OPTION_LIST(DATA_OPTIONS, OPTION_DO, OPTION_GIVEN, OPTION_SEED, OPTION_RUN)},
    .summary = "build a model line by line, or step through a model or a stored draw",
    .description = "Opens a prompt, where a model is built line by line and stepped through, forwards and "
                   "back. FILE is a "
                   "model or a store. `:help` at the prompt lists its commands. From a pipe it runs a "
                   "script, and fails if any entry does.",
    .examples = {"echo ':step 2' | prob repl examples/coin.prob",
                 "echo ':plot p' | prob repl examples/coin.prob --seed 1"},
    .run = run_repl,
};
