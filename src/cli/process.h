/* Fits the process to the limits that `ulimit` has set. */
#pragma once

/* Prepares the heap and the stacks of threads, and calls `work` on a stack that holds the deepest nesting
   that is allowed. Call it once, before any thread starts. */
void process_run(void *(*work)(void *context), void *context);
