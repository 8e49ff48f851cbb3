#include "infer/method.h"

void chain_note_rejection(Chain *chain, const Error *rejection) {
    if (!chain->rejections++)
        chain->rejection = *rejection;
}

static bool same_span(Span left, Span right) {
    return left.source == right.source && left.start == right.start && left.end == right.end;
}

void chain_save_counts(const Chain *chain, const Program *program, Buffer *checkpoint) {
    BUFFER_PUT(checkpoint, chain->gradients);
    BUFFER_PUT(checkpoint, chain->attempts);
    BUFFER_PUT(checkpoint, chain->rejections);
    if (!chain->rejections)
        return;
    uint32_t node = 0;
    while (node < program->nodes.count && !same_span(program->nodes.items[node]->span, chain->rejection.span))
        node++;
    BUFFER_PUT(checkpoint, node);
    BUFFER_PUT(checkpoint, chain->rejection.message);
    BUFFER_PUT(checkpoint, chain->rejection.hint);
}

void chain_load_counts(Chain *chain, const Program *program, Cursor *checkpoint) {
    CURSOR_GET(checkpoint, chain->gradients);
    CURSOR_GET(checkpoint, chain->attempts);
    CURSOR_GET(checkpoint, chain->rejections);
    if (!chain->rejections)
        return;
    uint32_t node = 0;
    Error *rejection = &chain->rejection;
    CURSOR_GET(checkpoint, node);
    CURSOR_GET(checkpoint, rejection->message);
    CURSOR_GET(checkpoint, rejection->hint);
    rejection->message[sizeof rejection->message - 1] = rejection->hint[sizeof rejection->hint - 1] = '\0';
    rejection->kind = ERROR_REJECTED;
    rejection->span = node < program->nodes.count ? program->nodes.items[node]->span : NO_SPAN;
}

Chain *chain_if_ready(Chain *chain, bool ready) {
    if (ready)
        return chain;
    chain->free(chain);
    return NULL;
}

bool fail_checkpoint(Error *error) {
    return error_set(error, NO_SPAN, "the run's checkpoint is damaged, or does not belong to its model");
}
