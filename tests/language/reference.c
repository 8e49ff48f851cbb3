/* docs/language.md and the scripts keep up with the built-in names. */
#include "interp/interp.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <string.h>

static Buffer read_file(const char *path) {
    Buffer text = {};
    Error error;
    cr_assert(buffer_read_file(&text, path, SIZE_MAX, &error), "%s", error.message);
    return text;
}

Test(reference, lists_and_tests_every_builtin) {
    Buffer page = read_file("docs/language.md");
    Buffer script = read_file("tests/language/expressions/builtins.prob");
    const char *signature = NULL;
    const char *meaning = NULL;
    size_t index = 0;
    for (; global_help(index, &signature, &meaning); index++) {
        char text[128];
        snprintf(text, sizeof text, "\n| `%s` | ", signature);
        cr_expect(strstr(page.bytes, text), "docs/language.md has no row for `%s`", signature);
        snprintf(text, sizeof text, "\n%s%s", global_name(index), strchr(signature, '(') ? "(" : " ");
        cr_expect(strstr(script.bytes, text), "no line of builtins.prob tests `%s`", signature);
    }
    cr_expect_gt(index, 0);
    buffer_free(&page);
    buffer_free(&script);
}

/* `definition` is what follows `fn `. */
static void expect_covered(const Buffer *page, const char *scripts, const char *definition) {
    char text[256];
    snprintf(text, sizeof text, "\n| `%.*s` | ", (int)(strstr(definition, " {\n") - definition), definition);
    cr_expect(strstr(buffer_string(page), text), "docs/stdlib.md has no row%s", text);
    snprintf(text, sizeof text, "%.*s(", (int)strcspn(definition, "("), definition);
    cr_expect(scripts && strstr(scripts, text), "no script in tests/language/stdlib calls `%s)`", text);
}

Test(reference, lists_and_tests_every_library_function) {
    Buffer page = read_file("docs/stdlib.md");
    Buffer scripts = {};
    glob_t found;
    cr_assert_eq(glob("tests/language/stdlib/*.prob", 0, NULL, &found), 0);
    for (size_t index = 0; index < found.gl_pathc; index++) {
        Buffer script = read_file(found.gl_pathv[index]);
        buffer_append_string(&scripts, script.bytes);
        buffer_free(&script);
    }
    size_t count = 0;
    for (const Source *module = STANDARD_MODULES; module->name; module++)
        for (const char *at = strstr(module->text, "\nfn "); at; at = strstr(at + 1, "\nfn "), count++)
            expect_covered(&page, buffer_string(&scripts), at + strlen("\nfn "));
    cr_expect_gt(count, 0);
    globfree(&found);
    buffer_free(&scripts);
    buffer_free(&page);
}
