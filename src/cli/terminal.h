/* Standard output and standard error. */
#pragma once

#include "store/store.h"
#include "workflow/terminal.h"

/* To standard output, with a newline. Frees the buffer. */
void terminal_print_line(Buffer *text);
void terminal_warn_texts(Strings warnings);
