#include "cli/cli.h"
#include "cli/terminal.h"
#include "workflow/summary.h"

#include <inttypes.h>
#include <string.h>

Strings invocation_texts(const Invocation *call, OptionName option) {
    return (Strings){call->options[option].texts.items, call->options[option].texts.count};
}

void invocation_watch(Invocation *call) {
    call->project.problem.model.stop = &call->interrupt.raised;
    interrupt_watch(&call->interrupt);
}

ProjectRequest invocation_request(const Invocation *call, ProjectRequest request) {
    request.encoding = call->options[OPTION_ENCODING].text;
    request.data = invocation_texts(call, OPTION_DATA);
    request.set = invocation_texts(call, OPTION_SET);
    request.forced = invocation_texts(call, OPTION_DO);
    request.given = invocation_texts(call, OPTION_GIVEN);
    return request;
}

/* From `run`, unless that is NULL. */
static bool open_project(Invocation *call, Run *run, ProjectRequest request, Error *error) {
    request = invocation_request(call, request);
    if (run ? !project_open_run(&call->project, run, &request, error)
            : !project_open(&call->project, &request, error))
        return false;
    if (!call->threads)
        call->threads = thread_budget_new(call->options[OPTION_THREADS].whole);
    call->project.problem.sharing.threads = call->threads;
    invocation_watch(call);
    return true;
}

bool invocation_open_model(Invocation *call, Error *error) {
    return open_project(call, NULL, (ProjectRequest){.path = call->operand}, error);
}

bool invocation_open_expression(Invocation *call, Error *error) {
    return open_project(call, NULL, (ProjectRequest){.expression = call->operand}, error);
}

bool invocation_reopen(Invocation *call, Run *run, Error *error) {
    return open_project(call, run, (ProjectRequest){.path = call->options[OPTION_MODEL].text}, error);
}

bool invocation_open_run(Invocation *call, Error *error) {
    call->store = store_open(call->operand, STORE_READ, error);
    if (call->store)
        call->run = run_open(call->store, (int64_t)call->options[OPTION_RUN].whole, error);
    return call->run;
}

static void say_how_to_go_on(const Invocation *call) {
    const RunFacts *facts = run_facts(call->run);
    const char *path = store_path(call->store);
    if (facts->complete || *facts->failure || !path)
        return;
    const char *quote = strpbrk(path, " ()&;$*?\"") ? "'" : "";
    fprintf(stderr, "To go on: prob resume %s%s%s --run %" PRId64 "\n", quote, path, quote, facts->number);
}

void invocation_print_summary(const Invocation *call, const Summary *summary, const Warnings *fresh) {
    if (call->options[OPTION_JSON].given) {
        Buffer json = {};
        summary_json(&json, summary);
        terminal_print_line(&json);
    } else {
        summary_print(stdout, summary, terminal_width(stdout));
    }
    if (fresh)
        terminal_warn(fresh);
    else
        terminal_warn_texts(summary->facts->warnings);
    terminal_warn(&summary->warnings);
    say_how_to_go_on(call);
}

SummaryRequest invocation_summary_request(const Invocation *call, Strings only) {
    const OptionValue *options = call->options;
    return (SummaryRequest){
        only, options[OPTION_HDI].fraction, options[OPTION_THREADS].whole,
        .levels = {options[OPTION_QUANTILES].fractions.items, options[OPTION_QUANTILES].fractions.count},
        .shows_mode = options[OPTION_MODE].given};
}

static bool print_summary(Invocation *call, Strings only, const Warnings *fresh, Error *error) {
    SummaryRequest request = invocation_summary_request(call, only);
    Summary summary = {};
    bool read = summary_read(&summary, call->run, &request, error);
    if (read)
        invocation_print_summary(call, &summary, fresh);
    summary_free(&summary);
    return read;
}

bool invocation_summarize(Invocation *call, const Warnings *fresh, Error *error) {
    Strings only = invocation_texts(call, OPTION_ONLY);
    if (print_summary(call, only, fresh, error))
        return true;
    /* A slip in --only must not cost the result of a run that may not be stored. */
    if (fresh && only.count)
        print_summary(call, (Strings){}, fresh, &(Error){});
    return false;
}

void invocation_close(Invocation *call) {
    if (call->run)
        run_close(call->run);
    run_close(call->resumed);
    if (call->store)
        store_close(call->store);
    run_close(call->derived);
    if (call->scratch)
        store_close(call->scratch);
    query_free(&call->query);
    revisit_free(&call->prediction);
    project_close(&call->original);
    project_close(&call->project);
    thread_budget_free(call->threads);
    interrupt_end(&call->interrupt);
    arguments_free(&call->arguments);
}
