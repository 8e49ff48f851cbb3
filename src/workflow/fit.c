#include "workflow/fit.h"

#include "base/version.h"
#include "math/instruction_set.h"
#include "store/writer.h"
#include "workflow/show.h"

#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <time.h>

static size_t note_padded(size_t length) {
    return (length + 3) / 4 * 4;
}

static void append_build_id(Buffer *text, const char *notes, size_t length) {
    for (const char *end = notes + length; notes + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const void *)notes;
        const char *content = notes + sizeof *note + note_padded(note->n_namesz);
        for (size_t index = 0; note->n_type == NT_GNU_BUILD_ID && index < note->n_descsz; index++)
            buffer_format(text, "%02x", (unsigned char)content[index]);
        notes = content + note_padded(note->n_descsz);
    }
}

/* The first object is the program itself, and the linker has hashed it already. */
static int identify_binary(struct dl_phdr_info *object, size_t size, void *text) {
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++)
        if (part->p_type == PT_NOTE) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            append_build_id(text, (const char *)(object->dlpi_addr + part->p_vaddr), part->p_memsz);
    return 1;
}

static const char *take_string(Arena *arena, Buffer *text) {
    const char *string = arena_string(arena, buffer_string(text));
    buffer_free(text);
    return string;
}

static const char *fingerprint(Arena *arena) {
    Buffer text = {0};
    dl_iterate_phdr(identify_binary, &text);
    buffer_format(&text, " %s", instruction_set_name(instruction_set_best()));
    return take_string(arena, &text);
}

static const char *as_text(Arena *arena, const Error *error) {
    Buffer text = {0};
    show_warning(&text, error);
    return take_string(arena, &text);
}

static Strings as_texts(Arena *arena, const Warnings *warnings) {
    const char **items = ARENA_NEW(arena, const char *, warnings->count);
    for (size_t index = 0; index < warnings->count; index++)
        items[index] = as_text(arena, &warnings->items[index]);
    return (Strings){items, warnings->count};
}

static void warn_of_rejections(const Outcome *outcome, Warnings *warnings) {
    if (!outcome->rejections)
        return;
    Error warning;
    error_set(&warning, outcome->rejection.span,
              "%" PRIu64 " of %" PRIu64 " runs after warm-up had zero weight; in the first, %s",
              outcome->rejections, outcome->attempts, outcome->rejection.message);
    error_hint(&warning, "this cuts those values out of the prior; if that is not meant, choose priors that "
                         "keep the parameter valid");
    VECTOR_PUSH(*warnings, warning);
}

static Chain *start_chain(const void *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return sampler_chain(sampler, index, checkpoint, error);
}

/* The chains' own error counts for more than a failure to store what came before it. */
static bool record(Writer *writer, const Runner *runner, RunFacts *facts, Arena *arena, Warnings *warnings,
                   Error *error) {
    Outcome outcome;
    bool sound = runner_run(runner, &outcome, error);
    if (outcome.failed_at_once || !writer_has_begun(writer)) {
        writer_discard(writer);
        if (sound) {
            error_set(error, NO_SPAN, "interrupted before sampling began");
            error_mark(error, ERROR_INTERRUPTED);
        }
        return false;
    }
    findings_conclude(&facts->findings, &outcome.conclusion);
    for (size_t index = 0; index < outcome.conclusion.warning_count; index++)
        VECTOR_PUSH(*warnings, outcome.conclusion.warnings[index]);
    warn_of_rejections(&outcome, warnings);
    facts->warnings = as_texts(arena, warnings);
    facts->complete = outcome.complete;
    facts->failure = sound ? "" : as_text(arena, error);
    Error unreported;
    return writer_finish(writer, sound ? error : &unreported) && sound;
}

Run *fit_run(Store *store, const Fit *fit, Warnings *warnings, Error *error) {
    double began = runner_clock();
    RunFacts facts = {
        .kind = fit->kind,
        .settings = fit->settings,
        .model = fit->recipe.source_count ? fit->recipe.sources[0]->name : "",
        .version = PROB_VERSION,
        .started = time(NULL),
        .failure = "",
    };
    Sampler *sampler = sampler_prepare(fit->problem, &facts.settings, warnings, error);
    if (!sampler)
        return NULL;
    Arena arena = {0};
    facts.reason = sampler_reason(sampler);
    facts.findings = *sampler_findings(sampler);
    facts.fingerprint = fingerprint(&arena);
    facts.warnings = as_texts(&arena, warnings);
    Writer *writer = writer_open(store, &facts, &fit->recipe, began);
    Runner runner = {
        .start = start_chain,
        .source = sampler,
        .settings = facts.settings,
        .threads = fit->threads,
        .stop = fit->problem->model.stop,
        .sink = writer_sink(writer),
        .progress = fit->progress,
        .context = fit->context,
    };
    bool recorded = record(writer, &runner, &facts, &arena, warnings, error);
    sampler_free(sampler);
    arena_free(&arena);
    return recorded ? run_open(store, facts.number, error) : NULL;
}
