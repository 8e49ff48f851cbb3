/* Values and warnings as text for a user. */
#pragma once

#include "dist/dist.h"

/* As value_format, but distributions show their arguments. */
void show_value(Buffer *text, Value value);
/* On one line, with its place and its hint. */
void show_warning(Buffer *text, const Error *warning);
