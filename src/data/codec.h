/* A binding as bytes. docs/data.md describes the format. */
#pragma once

#include "data/binding.h"

enum { CODEC_VERSION = 1, CODEC_WORD = 8, CODEC_MORE = 0x80 };

/* Stored, so their numbers are fixed. */
typedef enum Tag {
    TAG_MISSING,
    TAG_BOOLEAN,
    TAG_INTEGER,
    TAG_REAL,
    TAG_TEXT,
    TAG_ARRAY,
    TAG_RECORD,
    TAG_TABLE,
    TAG_COUNT,
} Tag;

static inline ValueType tag_type(Tag tag) {
    static const uint8_t TYPES[TAG_COUNT] = {VALUE_MISSING, VALUE_BOOLEAN, VALUE_INTEGER, VALUE_REAL,
                                             VALUE_TEXT,    VALUE_ARRAY,   VALUE_RECORD,  VALUE_TABLE};
    return TYPES[tag];
}

enum { SHAPE_LEVELS = 1, SHAPE_KEYED = 2 };
