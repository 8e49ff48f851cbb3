#include "data/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SAFE_DIGITS = 19, EXPONENT_CAP = 100000, GROUP_DIGITS = 3, LONGEST_GROUPED = 64 };

static const char DIGITS[] = "0123456789";
static const char *const ABSENT[] = {"NA",  "N/A",  "NaN",  "na",   "n/a",  "nan",
                                     "NAN", "#N/A", "NULL", "null", "<NA>", "."};
/* Spaces of three widths, and two apostrophes. */
static const char *const GROUP_MARKS[] = {" ", "\u00A0", "\u202F", "'", "\u2019"};
/* All are exact as doubles. */
static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static const char *read_sign(const char *text, bool *negative) {
    bool typographic = text[0] == '\xE2' && text[1] == '\x88' && text[2] == '\x92';
    *negative = typographic || *text == '-';
    return text + (typographic ? 3 : *negative || *text == '+');
}

/* The mantissa wraps beyond SAFE_DIGITS. */
static const char *read_digits(const char *text, uint64_t *mantissa) {
    uint64_t sum = *mantissa;
    for (; is_digit(*text); text++)
        sum = 10 * sum + (uint64_t)(*text - '0');
    *mantissa = sum;
    return text;
}

static const char *read_exponent(const char *text, ptrdiff_t *exponent) {
    if (*text != 'e' && *text != 'E')
        return text;
    const char *next = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_digit(*next))
        return text;
    ptrdiff_t size = 0;
    for (; is_digit(*next); next++)
        size = size < EXPONENT_CAP ? 10 * size + (*next - '0') : size;
    *exponent += text[1] == '-' ? -size : size;
    return next;
}

/* One operation on exact operands rounds correctly. In extended precision it rounds twice, which is harmless
   unless the first result lies halfway between two doubles. False where strtod must decide. */
static bool scale_exactly(uint64_t mantissa, ptrdiff_t exponent, double *number) {
    size_t size = (size_t)(exponent < 0 ? -exponent : exponent);
    if (size >= COUNT_OF(POWERS_OF_TEN))
        return false;
    double power = POWERS_OF_TEN[size];
    if (!(mantissa >> DBL_MANT_DIG)) {
        *number = exponent < 0 ? (double)mantissa / power : (double)mantissa * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)mantissa / power : (long double)mantissa * power;
    *number = (double)wide;
    long double mirrored = wide + (wide - *number);
    return LDBL_MANT_DIG >= 64 && (wide == *number || mirrored != (double)mirrored);
}

static double read_slowly(const char *start, const char *end) {
    Buffer copy = {};
    buffer_append(&copy, start, (size_t)(end - start));
    char *comma = strchr(copy.bytes, ',');
    if (comma)
        *comma = '.';
    double number = strtod(copy.bytes, NULL);
    buffer_free(&copy);
    return number;
}

const char *number_read(const char *text, char mark, Value *number) {
    bool negative = false;
    const char *start = read_sign(text, &negative);
    uint64_t mantissa = 0;
    const char *whole_end = read_digits(start, &mantissa);
    bool marked = *whole_end == mark;
    const char *end = marked ? read_digits(whole_end + 1, &mantissa) : whole_end;
    ptrdiff_t digits = end - start - marked;
    ptrdiff_t exponent = (whole_end - start) - digits;
    if (!digits)
        return NULL;
    end = read_exponent(end, &exponent);
    if (end == whole_end) {
        *number = value_integer((int64_t)(negative ? -mantissa : mantissa));
        bool fits = digits <= SAFE_DIGITS && mantissa <= (uint64_t)INT64_MAX + negative;
        return fits && (*start != '0' || digits == 1) ? end : NULL;
    }
    for (const char *next = start; digits > SAFE_DIGITS && (*next == '0' || *next == mark); next++)
        digits -= *next == '0';
    double size = 0;
    if (digits > SAFE_DIGITS || !scale_exactly(mantissa, exponent, &size))
        size = read_slowly(start, end);
    *number = value_real(negative ? -size : size);
    return isinf(size) ? NULL : end;
}

static bool read_plain(const char *cell, char mark, Value *number) {
    const char *end = number_read(cell, mark, number);
    return end && !*end;
}

/* The length of the thousands separator at `text`, if a whole group follows it. */
static size_t group_mark_length(const char *text, char mark) {
    size_t length = *text == (mark == '.' ? ',' : '.');
    for (size_t index = 0; !length && index < COUNT_OF(GROUP_MARKS); index++)
        if (!strncmp(text, GROUP_MARKS[index], strlen(GROUP_MARKS[index])))
            length = strlen(GROUP_MARKS[index]);
    return length && strspn(text + length, DIGITS) == GROUP_DIGITS ? length : 0;
}

static bool read_grouped(const char *cell, char mark, Value *number) {
    bool negative = false;
    const char *start = read_sign(cell, &negative);
    size_t leading = strspn(start, DIGITS);
    if (!leading || leading > GROUP_DIGITS || *start == '0' || strlen(cell) >= LONGEST_GROUPED)
        return false;
    char plain[LONGEST_GROUPED];
    const char *next = start + leading;
    char *end = mempcpy(plain, cell, (size_t)(next - cell));
    for (size_t length; (length = group_mark_length(next, mark)); next += length + GROUP_DIGITS)
        end = mempcpy(end, next + length, GROUP_DIGITS);
    memcpy(end, next, strlen(next) + 1);
    return read_plain(plain, mark, number);
}

static bool read_infinity(const char *cell, Value *number) {
    bool negative = false;
    const char *word = read_sign(cell, &negative);
    *number = value_real(negative ? -INFINITY : INFINITY);
    return !strcasecmp(word, "inf") || !strcasecmp(word, "infinity");
}

Value spelling_number(const char *cell, char mark) {
    Value number;
    if (read_plain(cell, mark, &number) || read_grouped(cell, mark, &number) || read_infinity(cell, &number))
        return number;
    return value_missing();
}

static Spelling spelling_of_word(const char *cell) {
    for (size_t index = 0; index < COUNT_OF(ABSENT); index++)
        if (*cell == *ABSENT[index] && !strcmp(cell, ABSENT[index]))
            return SPELLING_ABSENT;
    if (!strcasecmp(cell, "true") || !strcasecmp(cell, "false"))
        return SPELLING_BOOLEAN;
    Value number;
    return read_infinity(cell, &number) ? SPELLING_REAL : SPELLING_TEXT;
}

static Spelling spelling_of_grouped(const char *cell) {
    Value number;
    bool with_point = read_grouped(cell, '.', &number);
    bool with_comma = read_grouped(cell, ',', &number);
    if (!with_point && !with_comma)
        return spelling_of_word(cell);
    if (with_point && with_comma)
        return number.type == VALUE_INTEGER ? SPELLING_INTEGER : SPELLING_REAL;
    if (!strchr(cell, with_point ? ',' : '.'))
        return with_point ? SPELLING_POINT : SPELLING_COMMA;
    return with_point ? SPELLING_GROUPED_POINT : SPELLING_GROUPED_COMMA;
}

Spelling spelling_of(const char *cell) {
    if (!*cell)
        return SPELLING_EMPTY;
    bool negative = false;
    const char *start = read_sign(cell, &negative);
    const char *after = start;
    while (is_digit(*after))
        after++;
    bool comma = *after == ',';
    Value number;
    if (!read_plain(cell, comma ? ',' : '.', &number))
        return after > start && !*after ? SPELLING_CODE : spelling_of_grouped(cell);
    if (!comma && *after != '.')
        return number.type == VALUE_INTEGER ? SPELLING_INTEGER : SPELLING_REAL;
    bool lone = is_digit(*start) && *start != '0' && after - start <= GROUP_DIGITS && is_digit(after[1]) &&
                is_digit(after[2]) && is_digit(after[3]) && !after[4];
    return (lone ? SPELLING_LONE_POINT : SPELLING_POINT) + comma;
}
