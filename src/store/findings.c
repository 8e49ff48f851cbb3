/* A run's findings, to and from its parts. A run may lack both. */
#include "store/facts.h"

#include <string.h>

static Key findings_key(int64_t run) {
    return (Key){.run = run, .name = "findings"};
}

static Key forms_key(int64_t run) {
    return (Key){.run = run, .name = "closed_forms"};
}

static void put_text(Buffer *bytes, const char *text, size_t length) {
    BUFFER_PUT(bytes, length);
    buffer_append(bytes, text, length);
}

/* Reads a count of things that take at least a byte each. */
static size_t get_count(Cursor *bytes) {
    size_t count = 0;
    CURSOR_GET(bytes, count);
    bytes->overrun |= count > bytes->left;
    return bytes->overrun ? 0 : count;
}

static const Text *get_text(Cursor *bytes, Interner *texts) {
    Cursor text = cursor_take(bytes, get_count(bytes));
    return text_intern(texts, text.bytes, text.left);
}

static bool write_bytes(Store *store, Key key, Buffer *bytes, Error *error) {
    bool written = !bytes->length || database_put(store, key, bytes->bytes, bytes->length, error);
    buffer_free(bytes);
    return written;
}

bool findings_write(Store *store, int64_t run, const Findings *findings, Error *error) {
    Buffer bytes = {};
    if (findings->has_evidence || findings->has_pareto_k || *findings->note) {
        const uint8_t known[] = {findings->has_evidence, findings->has_pareto_k};
        const double figures[] = {findings->log_evidence, findings->log_evidence_error, findings->pareto_k};
        BUFFER_PUT(&bytes, known);
        BUFFER_PUT(&bytes, figures);
        put_text(&bytes, findings->note, strlen(findings->note));
    }
    return write_bytes(store, findings_key(run), &bytes, error);
}

static void put_form(Buffer *bytes, const ClosedForm *form) {
    const char *kind = form->kind ? form->kind : "";
    put_text(bytes, form->name, strlen(form->name));
    put_text(bytes, kind, strlen(kind));
    BUFFER_PUT(bytes, form->parameters);
    BUFFER_PUT(bytes, form->count);
    for (size_t index = 0; index < form->count; index++) {
        Value outcome = form->outcomes[index];
        BUFFER_PUT(bytes, form->probabilities[index]);
        BUFFER_PUT(bytes, outcome.type);
        if (outcome.type == VALUE_TEXT)
            put_text(bytes, outcome.text->bytes, outcome.text->length);
        else
            BUFFER_PUT(bytes, outcome.integer);
    }
}

bool closed_forms_write(Store *store, int64_t run, const Findings *findings, Error *error) {
    Buffer bytes = {};
    if (findings->closed_forms.count)
        BUFFER_PUT(&bytes, findings->closed_forms.count);
    for (size_t index = 0; index < findings->closed_forms.count; index++)
        put_form(&bytes, &findings->closed_forms.items[index]);
    return write_bytes(store, forms_key(run), &bytes, error);
}

static ClosedForm get_form(Cursor *bytes, Arena *arena, Interner *texts) {
    ClosedForm form = {.name = get_text(bytes, texts)->bytes};
    const Text *kind = get_text(bytes, texts);
    form.kind = kind->length ? kind->bytes : NULL;
    CURSOR_GET(bytes, form.parameters);
    form.count = get_count(bytes);
    Value *outcomes = ARENA_NEW(arena, Value, form.count);
    double *probabilities = ARENA_NEW(arena, double, form.count);
    for (size_t index = 0; index < form.count; index++) {
        CURSOR_GET(bytes, probabilities[index]);
        CURSOR_GET(bytes, outcomes[index].type);
        if (outcomes[index].type == VALUE_TEXT)
            outcomes[index].text = get_text(bytes, texts);
        else
            CURSOR_GET(bytes, outcomes[index].integer);
        bytes->overrun |= outcomes[index].type > VALUE_REAL && outcomes[index].type != VALUE_TEXT;
    }
    form.outcomes = outcomes;
    form.probabilities = probabilities;
    return form;
}

static void get_figures(Cursor *bytes, Interner *texts, Findings *findings) {
    uint8_t known[2] = {};
    CURSOR_GET(bytes, known);
    findings->has_evidence = known[0];
    findings->has_pareto_k = known[1];
    CURSOR_GET(bytes, findings->log_evidence);
    CURSOR_GET(bytes, findings->log_evidence_error);
    CURSOR_GET(bytes, findings->pareto_k);
    snprintf(findings->note, sizeof findings->note, "%s", get_text(bytes, texts)->bytes);
}

bool findings_read(Store *store, int64_t run, Arena *arena, Interner *texts, Findings *findings,
                   Error *error) {
    Part part;
    if (!database_seek(store, findings_key(run), &part, error))
        return false;
    if (part.found)
        get_figures(&part.bytes, texts, findings);
    if (part.bytes.overrun)
        return database_damaged(store, findings_key(run), error);
    if (!database_seek(store, forms_key(run), &part, error))
        return false;
    findings->closed_forms.count = part.found ? get_count(&part.bytes) : 0;
    findings->closed_forms.items = ARENA_NEW(arena, ClosedForm, findings->closed_forms.count);
    for (size_t index = 0; index < findings->closed_forms.count; index++)
        findings->closed_forms.items[index] = get_form(&part.bytes, arena, texts);
    return !part.bytes.overrun || database_damaged(store, forms_key(run), error);
}
