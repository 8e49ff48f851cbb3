/* Blocks: JSON arrays of bare numbers, and arrays of such blocks. They are nearly all of a big file, and go
   from its text straight into the dataset. */
#pragma once

#include "data/binding.h"

/* The length of the block at `text`, or 0. Only its brackets are checked. */
size_t json_block_length(const char *text);
/* Whether json_read_block would succeed. */
bool json_block_is_sound(const char *text);
/* False if a number or a comma is malformed. `held` is as for release_input. */
bool json_read_block(Dataset *dataset, const char *text, char *held, Value *array);
