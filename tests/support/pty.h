/* A pseudo-terminal, from the side of the person who sits at it. */
#pragma once

#include "base/base.h"

int open_terminal(unsigned short columns);
/* Until the screen holds `awaited`, or if that is NULL, until the program has ended. */
void read_screen(int terminal, Buffer *screen, const char *awaited);
