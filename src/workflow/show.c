#include "workflow/show.h"

void show_value(Buffer *text, Value value) {
    if (value.type == VALUE_DISTRIBUTION) {
        distribution_format(text, value.distribution);
    } else if (value.type == VALUE_ARRAY && !array_is_keyed(value)) {
        buffer_append_string(text, "[");
        for (size_t index = 0; index < array_length(value); index++) {
            buffer_append_string(text, index ? ", " : "");
            show_value(text, array_item(value, index));
        }
        buffer_append_string(text, "]");
    } else {
        value_format(text, value);
    }
}

void show_warning(Buffer *text, const Error *warning) {
    if (warning->span.source) {
        Position position = span_position(warning->span);
        buffer_format(text, "%s:%u:%u: ", warning->span.source->name, position.line, position.column);
    }
    buffer_format(text, "%s%s%s", warning->message, warning->hint[0] ? "; " : "", warning->hint);
}
