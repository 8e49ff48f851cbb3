/* New text for a file that someone else made. */
#pragma once

#include "base/base.h"

/* The file keeps its links, owner, permissions and attributes. After a failure it is as it was, or else the
   error names a whole copy of the new text. */
bool rewrite_file(const char *path, const Buffer *text, Error *error);
