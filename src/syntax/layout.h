/* The one style in which source is written out. */
#pragma once

#include "base/base.h"

/* Appends the source in that style. It resolves no names and reads no imports, and fails only with a syntax
   error. That points at `source`, which is why it is passed by address. */
bool source_format(const Source *source, Buffer *formatted, Error *error);
