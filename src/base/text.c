#include "base/text.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>
#include <wchar.h>

enum { LONGEST_SUGGESTION = 48 };

uint64_t hash_words(uint64_t hash, const void *bytes, size_t count) {
    for (size_t index = 0; index < count; index++) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + index * sizeof word, sizeof word);
        hash = hash_combine(hash, le64toh(word));
    }
    return hash;
}

uint64_t hash_finish(uint64_t hash, const void *bytes, size_t length) {
    uint64_t word = 0;
    for (; length % sizeof word; length--)
        word = word << 8 | ((const unsigned char *)bytes)[length - 1];
    return hash_combine(hash_words(hash, bytes, length / sizeof word), word);
}

uint64_t hash_bytes(const void *bytes, size_t length) {
    return hash_finish(length, bytes, length);
}

static const Text **find_entry(const Interner *interner, uint64_t hash, const char *bytes, size_t length) {
    for (size_t probe = hash;; probe++) {
        const Text **entry = &interner->table[probe & (interner->capacity - 1)];
        const Text *text = *entry;
        if (!text || (text->hash == hash && text->length == length && !memcmp(text->bytes, bytes, length)))
            return entry;
    }
}

static void grow_table(Interner *interner) {
    Interner old = *interner;
    interner->capacity = old.capacity ? 2 * old.capacity : 64;
    interner->table = NEW(const Text *, interner->capacity);
    for (size_t index = 0; index < old.capacity; index++) {
        const Text *text = old.table[index];
        if (text)
            *find_entry(interner, text->hash, text->bytes, text->length) = text;
    }
    free(old.table);
}

const Text *text_intern(Interner *interner, const char *bytes, size_t length) {
    if (2 * interner->count >= interner->capacity)
        grow_table(interner);
    uint64_t hash = hash_bytes(bytes, length);
    const Text **entry = find_entry(interner, hash, bytes, length);
    if (!*entry) {
        Text *text = arena_new(&interner->arena, 1, sizeof *text + length + 1);
        *text = (Text){.hash = hash, .id = (uint32_t)interner->count++, .length = (uint32_t)length};
        memcpy(text->bytes, bytes, length);
        *entry = text;
    }
    return *entry;
}

const Text *text_intern_string(Interner *interner, const char *string) {
    return text_intern(interner, string, strlen(string));
}

const Text *text_find(const Interner *interner, const char *bytes, size_t length) {
    return interner->count ? *find_entry(interner, hash_bytes(bytes, length), bytes, length) : NULL;
}

void interner_free(Interner *interner) {
    arena_free(&interner->arena);
    free(interner->table);
    *interner = (Interner){};
}

size_t text_character_length(const char *bytes, size_t left) {
    static const uint32_t LEAST[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned char lead = (unsigned char)*bytes;
    size_t length = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    if (length == 1 || length > left)
        return lead < 0x80;
    uint32_t code = lead & 0xFF >> length;
    for (size_t index = 1; index < length; index++) {
        if (!text_continues_character(bytes[index]))
            return 0;
        code = code << 6 | (bytes[index] & 0x3F);
    }
    bool is_half = code >= 0xD800 && code <= 0xDFFF; /* of a UTF-16 pair */
    return code >= LEAST[length] && code <= 0x10FFFF && !is_half ? length : 0;
}

size_t text_width(const char *bytes, size_t length) {
    size_t width = 0;
    for (size_t start = 0, end = 0; start < length; start = end) {
        for (end = start + 1; end < length && text_continues_character(bytes[end]);)
            end++;
        wchar_t character = L' ';
        if (end - start > 1)
            mbrtowc(&character, bytes + start, end - start, &(mbstate_t){});
        int columns = wcwidth(character);
        width += columns < 0 ? 1 : (size_t)columns;
    }
    return width;
}

char *text_format_anew(const char *format, va_list arguments) {
    char *text = NULL;
    return memory_check(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void text_print(FILE *stream, const char *bytes, size_t length) {
    for (size_t index = 0; index < length; index++) {
        /* Terminals obey U+0080 to U+009F too. */
        bool is_high_control =
            bytes[index] == '\xC2' && index + 1 < length && ((unsigned char)bytes[index + 1] & 0xE0) == 0x80;
        index += is_high_control;
        fputc(is_high_control || iscntrl((unsigned char)bytes[index]) ? ' ' : bytes[index], stream);
    }
}

static bool same_letter(char left, char right) {
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

static size_t smaller(size_t left, size_t right) {
    return left < right ? left : right;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. It gives up once they must exceed
 * `most`. */
static size_t edit_distance(const char *left, size_t rows, const char *right, size_t columns, size_t most) {
    for (; rows && columns && same_letter(*left, *right); rows--, columns--) {
        left++;
        right++;
    }
    if (rows > columns + most || columns > rows + most)
        return most + 1;
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t row = 0; row <= rows; row++) {
        size_t least = SIZE_MAX;
        for (size_t column = 0; column <= columns; column++) {
            size_t best = row + column;
            if (row && column)
                best = smaller(smaller(cost[row - 1][column], cost[row][column - 1]) + 1,
                               cost[row - 1][column - 1] + !same_letter(left[row - 1], right[column - 1]));
            if (row > 1 && column > 1 && same_letter(left[row - 1], right[column - 2]) &&
                same_letter(left[row - 2], right[column - 1]))
                best = smaller(best, cost[row - 2][column - 2] + 1);
            cost[row][column] = best;
            least = smaller(least, best);
        }
        if (least > most)
            return least;
    }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->word);
    size_t candidate_length = strlen(candidate);
    if (length > LONGEST_SUGGESTION || candidate_length > LONGEST_SUGGESTION)
        return;
    size_t most = suggestion->best && suggestion->distance ? suggestion->distance - 1 : (length + 1) / 3;
    size_t distance = edit_distance(suggestion->word, length, candidate, candidate_length, most);
    if (distance <= most && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
