#include "fixture.h"

#include <unistd.h>

void fixture_open(Fixture *fixture) {
    *fixture = (Fixture){};
    fixture->dataset = dataset_new(&fixture->interner, NULL);
}

void fixture_close(Fixture *fixture) {
    dataset_free(fixture->dataset);
    interner_free(&fixture->interner);
    buffer_free(&fixture->shown);
}

const Text *fixture_name(Fixture *fixture, const char *name) {
    return text_intern_string(&fixture->interner, name);
}

Value fixture_find(Fixture *fixture, const char *name) {
    return dataset_find(fixture->dataset, fixture_name(fixture, name));
}

bool fixture_load_bytes(Fixture *fixture, const char *file, const char *bytes, size_t length,
                        const char *names) {
    char folder[] = "/tmp/prob-data-XXXXXX";
    cr_assert(mkdtemp(folder) && !chdir(folder));
    FILE *stream = fopen(file, "wb");
    cr_assert(stream && fwrite(bytes, 1, length, stream) == length && !fclose(stream));
    if (!strcmp(file, "-"))
        cr_assert(freopen(file, "rb", stdin));
    const Text *wanted[8];
    size_t count = 0;
    for (const char *next = names; next && *next; next += strspn(next, " ")) {
        wanted[count] = text_intern(&fixture->interner, next, strcspn(next, " "));
        next += wanted[count++]->length;
    }
    bool loaded =
        names ? dataset_load_names(fixture->dataset, file, wanted, count, &fixture->error)
              : dataset_load_whole(fixture->dataset, file, fixture_name(fixture, "t"), &fixture->error);
    cr_assert(!unlink(file) && !chdir("/") && !rmdir(folder));
    return loaded;
}

bool fixture_load(Fixture *fixture, const char *file, const char *text, const char *names) {
    return fixture_load_bytes(fixture, file, text, strlen(text), names);
}

const char *fixture_show(Fixture *fixture) {
    buffer_truncate(&fixture->shown, 0);
    for (size_t index = 0; index < dataset_count(fixture->dataset); index++) {
        const Text *name = dataset_name(fixture->dataset, index);
        buffer_format(&fixture->shown, "%s%s=", index ? " " : "", name->bytes);
        value_format(&fixture->shown, dataset_find(fixture->dataset, name));
    }
    return buffer_string(&fixture->shown);
}

void expect_examples(const char *file, const Example *examples, size_t count) {
    for (const Example *example = examples; example < examples + count; example++) {
        Fixture fixture;
        fixture_open(&fixture);
        bool loaded = fixture_load(&fixture, file, example->text, example->names);
        const char *found = loaded ? fixture_show(&fixture) : fixture.error.message;
        bool right = *example->expected == '!' ? !loaded && strstr(found, example->expected + 1)
                                               : !strcmp(found, example->expected);
        cr_expect(right, "%s\n(as %s) gives %s, and not %s", example->text,
                  example->names ? example->names : "a whole", found, example->expected);
        fixture_close(&fixture);
    }
}

void expect_cell(Fixture *fixture, Value cell, const char *description) {
    Phrase found = dataset_describe_cell(fixture->dataset, cell.cell);
    cr_expect(!strcmp(found.text, description), "%s, and not %s", found.text, description);
}
