/* An algebra whose symbols are columns, with an entry for each of a few hundred rows. Code that runs once
   over a slab does for all its rows what it would do for one. Columns of numbers are computed at once.
   Operations on other columns are only recorded, so a slab can be dropped, or written to the algebra around
   it. That algebra's own symbols stand for the same value in every row. */
#pragma once

#include "math/real.h"

enum { SLAB_ROWS = 512, SLAB_COLUMN_LIMIT = 8192 };

typedef enum SlabKind { SLAB_KNOWN, SLAB_GIVEN, SLAB_RECORDED } SlabKind;

typedef struct SlabColumn {
    SlabKind kind;
    Operation operation;
    uint32_t site;
    Range range;
    Real operands[OPERAND_LIMIT];
    union {
        double *numbers; /* known: finite, and small enough that whole ones are exact */
        Real *reals;     /* given: of the outer algebra */
    };
} SlabColumn;

/* A term of the log density, or a requirement. */
typedef struct SlabMark {
    Real real;
    uint32_t site;
    bool is_term, fatal;
} SlabMark;

/* It must not move once it is open. */
typedef struct Slab {
    Algebra algebra;
    Algebra *outer;
    size_t rows;
    VECTOR(SlabColumn) columns;
    VECTOR(SlabMark) marks;
    VECTOR(void *) buffers;
    size_t buffers_used;
    bool refused; /* the rows cannot be treated as one; nothing else on the slab then counts */
    bool divides; /* it may help to take the rows of each side apart */
    bool sides[SLAB_ROWS];
} Slab;

void slab_open(Slab *slab, Algebra *outer);
void slab_close(Slab *slab);
/* Drops all columns, and starts on this many rows. */
void slab_clear(Slab *slab, size_t rows);
/* Room for a Real, or anything of that size, in each row. It lasts until the slab is cleared. */
void *slab_buffer(Slab *slab);

/* These make columns, and take buffers of the slab's. */
Real slab_known(Slab *slab, double *numbers);
Real slab_given(Slab *slab, Real *reals);

void slab_refuse(Slab *slab);
/* Refuses, and asks for the rows to be taken apart by `sides`, which the caller fills unless this is NULL. */
bool *slab_divide(Slab *slab);
/* A truth as a number. If the rows disagree they are divided, and if they do not know yet they are refused.
 */
bool slab_decide(Slab *slab, Real truth);

void slab_add_term(Slab *slab, Real term);

typedef void TermAdder(Slab *slab, Real term);
/* Makes the operations, requirements and terms of each row in the outer algebra. */
void slab_write(Slab *slab, TermAdder *add_term);

#define SLAB_TAG ((Symbol)0x70 << 56) /* no other algebra's symbols have it */

static inline bool slab_owns(Real real) {
    return real.symbol >> 32 == SLAB_TAG >> 32;
}

static inline uint32_t slab_index(Real column) {
    return (uint32_t)column.symbol;
}

/* NULL unless it is a known column. */
static inline const double *slab_numbers(const Slab *slab, Real real) {
    const SlabColumn *column = slab_owns(real) ? &slab->columns.items[slab_index(real)] : NULL;
    return column && column->kind == SLAB_KNOWN ? column->numbers : NULL;
}

/* NULL unless it is a recorded column. It lasts until the next column is made. */
static inline const SlabColumn *slab_recorded(const Slab *slab, Real real) {
    const SlabColumn *column = slab_owns(real) ? &slab->columns.items[slab_index(real)] : NULL;
    return column && column->kind == SLAB_RECORDED ? column : NULL;
}

/* Whether each row has a number. */
static inline bool slab_knows(const Slab *slab, Real real) {
    return !real.symbol || slab_numbers(slab, real);
}
