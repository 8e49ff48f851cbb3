/* Values and addresses as text. */
#pragma once

#include "value/address.h"

/* In full, as it would be written in a model. A function or distribution shows only its kind. */
void value_format(Buffer *text, Value value);

/* Short text for a message, returned by value so that it can stand in an argument list. */
typedef struct Phrase {
    char text[160];
} Phrase;

/* The buffer's text, cut short if it is long. Frees the buffer. */
Phrase phrase_take(Buffer *buffer);
Phrase value_brief(Value value);
/* What kind of value it is: "a number", "an array of 3", "a 2 x 3 matrix". */
Phrase value_describe(Value value);
Phrase address_brief(const Address *address);
