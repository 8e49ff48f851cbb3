#include "shell.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNALLED = 128 };

static pid_t spawn(const char *script) {
    /* The tests may run as a background job, which ignores SIGINT. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t process = 0;
    char *words[] = {"sh", "-c", (char *)script, NULL};
    cr_assert_eq(posix_spawn(&process, "/bin/sh", NULL, &attributes, words, environ), 0);
    posix_spawnattr_destroy(&attributes);
    return process;
}

static int wait_for(pid_t process) {
    int status = 0;
    cr_assert_eq(waitpid(process, &status, 0), process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
}

static void in_root(const Shell *shell, const char *script) {
    Buffer text = {};
    buffer_format(&text, "folder=%s; %s", shell->folder, script);
    cr_assert_eq(wait_for(spawn(text.bytes)), 0, "failed: %s", text.bytes);
    buffer_free(&text);
}

Shell shell_open(void) {
    Shell shell = {.folder = "/tmp/prob-test-XXXXXX", .documents = json_array()};
    cr_assert(getenv("PROB"), "set PROB to the program's absolute path");
    cr_assert(mkdtemp(shell.folder));
    in_root(&shell, "mkdir $folder/bin $folder/work && ln -s \"$PROB\" $folder/bin/prob && "
                    "cp -R examples $folder/work");
    return shell;
}

void shell_close(Shell *shell) {
    in_root(shell, "rm -rf $folder");
    json_decref(shell->documents);
    arena_free(&shell->arena);
}

void shell_write(Shell *shell, const char *name, const char *text) {
    Buffer path = {};
    buffer_format(&path, "%s/work/%s", shell->folder, name);
    FILE *file = fopen(path.bytes, "w");
    cr_assert(file, "cannot write %s", path.bytes);
    fputs(text, file);
    cr_assert_eq(fclose(file), 0);
    buffer_free(&path);
}

pid_t shell_start(Shell *shell, const char *command, const char *terminal) {
    Buffer script = {};
    buffer_format(&script, "cd %s/work || exit; PATH=%s/bin:$PATH; exec </dev/null >../out 2>../err 2>%s\n%s",
                  shell->folder, shell->folder, terminal ? terminal : "../err", command);
    pid_t process = spawn(script.bytes);
    buffer_free(&script);
    return process;
}

static const char *read_output(Shell *shell, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "%s/%s", shell->folder, name);
    Buffer text = {};
    Error error;
    cr_assert(buffer_read_file(&text, path, SIZE_MAX, &error), "%s", error.message);
    const char *kept = arena_string(&shell->arena, buffer_string(&text));
    buffer_free(&text);
    return kept;
}

ShellResult shell_finish(Shell *shell, pid_t process) {
    int status = wait_for(process);
    return (ShellResult){status, read_output(shell, "out"), read_output(shell, "err")};
}

static ShellResult run_formatted(Shell *shell, bool must_succeed, const char *format, va_list arguments) {
    char *command = NULL;
    cr_assert_geq(vasprintf(&command, format, arguments), 0);
    ShellResult result = shell_finish(shell, shell_start(shell, command, NULL));
    cr_assert(!must_succeed || !result.status, "`%s` ended with status %d:\n%s", command, result.status,
              result.err);
    free(command);
    return result;
}

ShellResult shell_run(Shell *shell, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ShellResult result = run_formatted(shell, false, format, arguments);
    va_end(arguments);
    return result;
}

ShellResult shell_succeed(Shell *shell, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ShellResult result = run_formatted(shell, true, format, arguments);
    va_end(arguments);
    return result;
}

json_t *shell_parse(Shell *shell, const char *json) {
    json_error_t error;
    json_t *document = json_loads(json, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    cr_assert(document, "not one JSON document (%s): %.300s", error.text, json);
    json_array_append_new(shell->documents, document);
    return document;
}
