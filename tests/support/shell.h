/* Runs commands as a user would: in a scratch folder that has a copy of examples/, with $PROB on the path as
   `prob`. Tests start in the project's root. */
#pragma once

#include "base/base.h"

#include <jansson.h>
#include <sys/types.h>

/* It owns all that its functions return. */
typedef struct Shell {
    char folder[32];
    Arena arena;
    json_t *documents;
} Shell;

typedef struct ShellResult {
    int status; /* 128 plus the number of a signal that ended it */
    const char *out, *err;
} ShellResult;

Shell shell_open(void);
void shell_close(Shell *shell);

void shell_write(Shell *shell, const char *name, const char *text);
__attribute__((format(printf, 2, 3))) ShellResult shell_run(Shell *shell, const char *format, ...);
/* Like shell_run, but the test fails unless the command succeeds. */
__attribute__((format(printf, 2, 3))) ShellResult shell_succeed(Shell *shell, const char *format, ...);
json_t *shell_parse(Shell *shell, const char *json);

/* shell_run in two steps. Standard error goes to `terminal` if that names one. */
pid_t shell_start(Shell *shell, const char *command, const char *terminal);
ShellResult shell_finish(Shell *shell, pid_t process);
