/* The examples in README.md and docs/ work, and the CLI reference misses nothing. */
#include "../support/shell.h"
#include "cli/cli.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <string.h>

static const char FENCE[] = "```", FILE_MARK[] = "# file: ";

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static Buffer read_page(const char *path) {
    Buffer page = {};
    Error error;
    cr_assert(buffer_read_file(&page, path, SIZE_MAX, &error), "%s", error.message);
    return page;
}

static void expect_success(Shell *shell, const char *page, const char *command, const char *shown) {
    ShellResult result = shell_run(shell, "%s", command);
    cr_expect_eq(result.status, 0, "%s:\n%s\n%s", page, shown, result.err);
}

static size_t run_console(Shell *shell, const char *page, char *block) {
    size_t count = 0;
    for (char *joint = strstr(block, "\\\n"); joint; joint = strstr(joint, "\\\n"))
        joint[0] = joint[1] = ' ';
    for (char *line = strsep(&block, "\n"); line; line = strsep(&block, "\n")) {
        if (starts_with(line, "$ ")) {
            expect_success(shell, page, line + 2, line);
            count++;
        }
    }
    return count;
}

/* Returns how many things it ran. */
static size_t run_block(Shell *shell, const char *page, const char *language, char *block) {
    bool is_model = !strcmp(language, "prob");
    if (is_model)
        shell_write(shell, "block.prob", block);
    if (starts_with(block, FILE_MARK)) {
        const char *name = strsep(&block, "\n") + strlen(FILE_MARK);
        /* The mark is a comment in a model, where it keeps the line numbers, but not in data. */
        if (is_model)
            shell_succeed(shell, "cp block.prob '%s'", name);
        else
            shell_write(shell, name, block);
    }
    if (is_model)
        expect_success(shell, page, "prob check block.prob || prob prior block.prob --seed 1 --no-store",
                       block);
    return !strcmp(language, "console") ? run_console(shell, page, block) : is_model;
}

static size_t run_page(const char *path) {
    Shell shell = shell_open();
    Buffer page = read_page(path);
    Buffer block = {};
    const char *language = NULL;
    size_t count = 0;
    size_t indent = 0;
    char *rest = page.bytes;
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        size_t spaces = strspn(line, " ");
        if (!starts_with(line + spaces, FENCE)) {
            buffer_format(&block, "%s\n", line + (spaces < indent ? spaces : indent));
            continue;
        }
        if (language)
            count += run_block(&shell, path, language, block.bytes);
        language = language ? NULL : line + spaces + strlen(FENCE);
        indent = spaces;
        buffer_truncate(&block, 0);
    }
    cr_expect_null(language, "%s leaves a block open", path);
    buffer_free(&block);
    buffer_free(&page);
    shell_close(&shell);
    return count;
}

Test(docs, readme_examples_run) {
    cr_expect_gt(run_page("README.md"), 0);
}

Test(docs, page_examples_run) {
    glob_t pages;
    cr_assert_eq(glob("docs/*.md", 0, NULL, &pages), 0);
    size_t count = 0;
    for (size_t index = 0; index < pages.gl_pathc; index++)
        count += run_page(pages.gl_pathv[index]);
    cr_expect_gt(count, 0);
    globfree(&pages);
}

Test(docs, help_examples_run) {
    Shell shell = shell_open();
    for (const Command *const *command = COMMANDS; *command; command++)
        for (const char *const *example = (*command)->examples; *example; example++)
            expect_success(&shell, "help", *example, *example);
    shell_close(&shell);
}

static void expect_entry(const Buffer *page, const char *start, const char *name) {
    char spaced[64];
    char closed[64];
    snprintf(spaced, sizeof spaced, "%s%s ", start, name);
    snprintf(closed, sizeof closed, "%s%s`", start, name);
    cr_expect(strstr(page->bytes, spaced) || strstr(page->bytes, closed), "docs/cli.md lacks %s", closed);
}

Test(docs, reference_has_every_command_and_option) {
    Buffer page = read_page("docs/cli.md");
    for (const Command *const *command = COMMANDS; *command; command++)
        expect_entry(&page, "\n## `prob ", (*command)->grammar.name);
    for (OptionName name = OPTION_END + 1; name < OPTION_COUNT; name++)
        expect_entry(&page, "\n| `", OPTIONS[name].name);
    buffer_free(&page);
}
