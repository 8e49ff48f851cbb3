/* A source as the formatter sees it: its tokens, with the spaces, breaks and comments that go between them.
 */
#pragma once

#include "syntax/token.h"

enum { LAYOUT_WIDTH = 110 };

/* How firmly a word is joined to the one before. A stretch that is too long parts at its loosest joints. */
typedef enum Joint {
    JOINT_LINE, /* before a statement, or the end of a block */
    JOINT_EDGE, /* just inside a bracket */
    JOINT_ITEM, /* after a comma, or before a clause of a comprehension */
    JOINT_SIDE, /* after `=`, `~` and the like: the sides are laid out apart, but share a line */
    JOINT_BODY, /* after `=>` */
    JOINT_ELSE,
    JOINT_THEN,
    JOINT_OR,
    JOINT_AND,
    JOINT_COMPARISON,
    JOINT_SUM,
    JOINT_PRODUCT,
    JOINT_FIRM,
} Joint;

typedef struct Comment {
    uint32_t start, end;
    bool trails;      /* code comes before it on its line */
    bool after_blank; /* line */
} Comment;

typedef struct Word {
    TokenKind kind;
    Joint joint;
    uint32_t start, end;
    uint32_t last;     /* the word that closes this bracket, or else the word itself */
    uint32_t comments; /* how many of the source's comments come before it */
    uint32_t reach;    /* the first word from this one on that may start a line */
    /* Its columns, were the source all on one line. What cannot be on one line counts as too wide for any. */
    uint64_t left, right;
    bool in_block; /* directly; for an opening bracket, whether it opens a block */
    bool spaced;
    bool fills; /* its JOINT_ITEM breaks only once the line is full */
    bool after_blank;
} Word;

/* Starts zeroed. The last word is TOKEN_END, and none is a semicolon. */
typedef struct Wording {
    VECTOR(Word) words;
    VECTOR(Comment) comments;
} Wording;

bool wording_read(Wording *wording, const Source *source, Error *error);
void wording_free(Wording *wording);

static inline bool joint_breaks(Joint joint) {
    return joint != JOINT_SIDE && joint != JOINT_FIRM;
}

static inline bool word_opens_block(const Word *word) {
    return word->kind == TOKEN_OPEN_CURLY && word->in_block;
}
