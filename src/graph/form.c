#include "graph/form.h"

bool node_is_affine(const Node *node) {
    if (node->type.kind != NODE_APPLY)
        return node->type.kind == NODE_LINEAR;
    switch (node->type.operation) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_NEGATE:
        return true;
    case OP_MULTIPLY:
        return node->columns[0].constant || node->columns[1].constant;
    case OP_DIVIDE:
        return node->columns[1].constant;
    default:
        return false;
    }
}

bool row_is_affine(const Node *node, size_t row) {
    if (!node_is_affine(node))
        return false;
    double first = node_operand(node, row, 0).number;
    double second = node->type.width == 2 ? node_operand(node, row, 1).number : 0;
    return isfinite(first) && isfinite(second) && (!node_applies(node, OP_DIVIDE) || isfinite(1 / second));
}

void form_add_row(Form *form, const Node *node, size_t row, double scale) {
    Real first = node_operand(node, row, 0);
    Real second = node->type.width == 2 ? node_operand(node, row, 1) : real_number(0);
    if (node->type.kind == NODE_LINEAR) {
        form_add(form, first, scale);
        Multiple *next =
            VECTOR_RESERVE(form->terms, form->terms.count + node->type.width / 2) + form->terms.count;
        form->terms.count += node->type.width / 2;
        for (const Column *column = node->columns + 1, *end = node->columns + node->type.width; column < end;
             column += 2)
            *next++ = (Multiple){column_at(column + 1, row).symbol, scale * column_at(column, row).number};
    } else if (node_applies(node, OP_MULTIPLY)) {
        form_add(form, first.symbol ? first : second, scale * (first.symbol ? second : first).number);
    } else if (node_applies(node, OP_DIVIDE)) {
        form_add(form, first, scale / second.number);
    } else {
        form_add(form, first, node_applies(node, OP_NEGATE) ? -scale : scale);
        form_add(form, second, node_applies(node, OP_SUBTRACT) ? -scale : scale);
    }
}

Symbol form_append(const Form *form, Graph *graph, WordTable *keys, uint64_t key) {
    NodeType type = {NODE_LINEAR, .width = 1 + 2 * form->terms.count};
    Real *row = VECTOR_RESERVE(graph->row, type.width);
    row[0] = real_number(form->offset);
    for (size_t index = 0; index < form->terms.count; index++) {
        row[1 + 2 * index] = real_number(form->terms.items[index].coefficient);
        row[2 + 2 * index] = real_symbol(form->terms.items[index].symbol);
    }
    return node_append(graph_keyed_node(graph, keys, hash_combine(key, type.width), &type), row);
}
