/* Edits the parts of a store. Each gets the right checksums, so that the edit reaches what decodes it. */
#pragma once

#include "base/base.h"

/* Any bytes make edits. */
void damage_store(const char *path, Cursor *edits);
