#include "data/json_numbers.h"

#include "data/number.h"
#include "data/release.h"

#include <string.h>

/* An array of higher rank is taken as several blocks. This bounds how often a text is scanned. */
enum { BLOCK_RANK_LIMIT = 8 };

static const char *skip_space(const char *text) {
    while (*text == ' ' || *text == '\n' || *text == '\r' || *text == '\t')
        text++;
    return text;
}

/* Returns what follows the block, or NULL if it is none. */
static const char *skip_block(const char *text, size_t rank, size_t *row_count) {
    if (*text != '[' || !rank || *(text = skip_space(text + 1)) == ']')
        return NULL;
    if (*text != '[') {
        text += strcspn(text, "[]{}\"ntfNIi");
        return *text == ']' ? text + 1 : NULL;
    }
    for (size_t inner_rows = 0; (text = skip_block(text, rank - 1, &inner_rows));
         text = skip_space(text + 1)) {
        ++*row_count;
        if (*(text = skip_space(text)) != ',')
            return *text == ']' ? text + 1 : NULL;
    }
    return NULL;
}

size_t json_block_length(const char *text) {
    size_t row_count = 0;
    const char *end = skip_block(text, BLOCK_RANK_LIMIT, &row_count);
    return end ? (size_t)(end - text) : 0;
}

/* `text` is at the bracket or comma before the number. Returns the one after it, or NULL. */
static const char *read_item(const char *text, Value *number) {
    text = number_read(skip_space(text + 1), '.', number);
    return text && (*(text = skip_space(text)) == ',' || *text == ']') ? text : NULL;
}

bool json_block_is_sound(const char *text) {
    const char *end = text + json_block_length(text);
    for (Value number; text && text < end;) {
        if (*text == ']' || *skip_space(text + 1) == '[')
            text = skip_space(text + 1);
        else
            text = read_item(text, &number);
    }
    return text;
}

/* As in a CSV column, one real makes all the numbers reals. */
static void put_number(Value array, size_t position, Value number) {
    if (number.type == VALUE_REAL && array.array->item_type == VALUE_INTEGER) {
        for (size_t index = 0; index < position; index++)
            array_put(array, index, value_real(value_to_double(array_item(array, index))));
        array.array->item_type = VALUE_REAL;
    }
    array_put(array, position,
              array.array->item_type == VALUE_REAL ? value_real(value_to_double(number)) : number);
}

/* These return the closing bracket, or NULL. */
static const char *read_vector(Dataset *dataset, const char *text, char **held, Value *array) {
    size_t count = 1;
    const char *end = strchr(text, ']');
    for (const char *next = text; (next = memchr(next, ',', (size_t)(end - next))); next++)
        count++;
    *array = dataset_new_array(dataset, VALUE_INTEGER, count);
    for (size_t index = 0; index < count; index++) {
        Value number;
        if (!(text = read_item(text, &number)))
            return NULL;
        put_number(*array, index, number);
        release_input(held, text);
    }
    return text;
}

static const char *read_block(Dataset *dataset, const char *text, char **held, Value *array) {
    if (*skip_space(text + 1) != '[')
        return read_vector(dataset, text, held, array);
    size_t count = 0;
    skip_block(text, BLOCK_RANK_LIMIT, &count);
    *array = dataset_new_array(dataset, VALUE_ARRAY, count);
    for (size_t row = 0; text && row < count; row++)
        if ((text = read_block(dataset, skip_space(text + 1), held, &array->array->items[row])))
            text = skip_space(text + 1);
    return text;
}

bool json_read_block(Dataset *dataset, const char *text, char *held, Value *array) {
    return read_block(dataset, text, &held, array);
}
