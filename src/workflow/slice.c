#include "workflow/slice.h"

/* Slots are those of the top-level frame. A function's body has its own frame, and reaches these only through
   its captures. */
static void mark_reads(const Node *node, bool *needed) {
    bool names = node->kind == NODE_NAME || node->kind == NODE_LAMBDA;
    if (names && node->binding.kind == BINDING_FUNCTION)
        for (uint32_t capture = 0; capture < node->binding.function->capture_count; capture++)
            needed[node->binding.captures[capture]] = true;
    else if ((names && node->binding.kind != BINDING_GLOBAL) || node->kind == NODE_ASSIGN)
        needed[node->binding.slot] = true;
    for (uint32_t copy = 0; node->kind == NODE_FUNCTION && copy < node->declaration.copy_count; copy++)
        needed[node->declaration.copy_from[copy]] = true;
    for (uint32_t child = 0; child < node->count; child++)
        mark_reads(node->children[child], needed);
}

static bool defines_needed(const Node *node, const bool *needed) {
    bool defines = node->kind >= NODE_DATA && node->kind <= NODE_ASSIGN && needed[node->binding.slot];
    for (uint32_t copy = 0; node->kind == NODE_FUNCTION && copy < node->declaration.copy_count; copy++)
        defines |= needed[node->declaration.copy_to[copy]];
    for (uint32_t child = 0; !defines && child < node->count; child++)
        defines = defines_needed(node->children[child], needed);
    return defines;
}

static bool may_have_site(const Node *node) {
    bool may =
        node->kind == NODE_SAMPLE || node->kind == NODE_OBSERVE || (node->kind == NODE_CALL && !node->direct);
    for (uint32_t child = 0; !may && child < node->count; child++)
        may = may_have_site(node->children[child]);
    return may;
}

static bool reads_data(const Program *program, const bool *needed) {
    for (size_t index = 0; index < program->inputs.count; index++)
        if (needed[program->inputs.items[index]->binding.slot])
            return true;
    return false;
}

bool program_slice(Program *program, size_t own, bool sites_change_data) {
    Node *body = program->main->body;
    bool *needed = NEW(bool, program->main->slot_count);
    bool *stays = NEW(bool, body->count);
    for (bool grew = true; grew;) {
        grew = false;
        bool needs_sites = sites_change_data && reads_data(program, needed);
        for (uint32_t index = body->count; index--;) {
            const Node *statement = body->children[index];
            bool wanted = index + own >= body->count || defines_needed(statement, needed) ||
                          (needs_sites && !statement->returns && may_have_site(statement));
            if (wanted && !stays[index]) {
                grew = stays[index] = true;
                mark_reads(statement, needed);
            }
        }
    }
    bool has_sites = false;
    uint32_t count = 0;
    for (uint32_t index = 0; index < body->count; index++)
        if (stays[index]) {
            has_sites |= index + own < body->count && may_have_site(body->children[index]);
            body->children[count++] = body->children[index];
        }
    body->count = count;
    free(needed);
    free(stays);
    return has_sites;
}
