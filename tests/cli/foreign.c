/* Models and stores from someone else reach no other file, and cannot steer the terminal. */
#include "store/database.h"
#include "stored.h"

#include <sqlite3.h>
#include <sys/inotify.h>
#include <unistd.h>

/* `$s` is the store. */
static const char *const OPENERS[] = {"runs $s",
                                      "summary $s",
                                      "plot $s",
                                      "plot $s --out p.svg",
                                      "report $s --out r.html",
                                      "query $s 'p > 0.5'",
                                      "predict $s",
                                      "replay $s",
                                      "replay $s --do p=0.5",
                                      "verify $s",
                                      "resume $s --draws 30",
                                      "export $s --log-lik --predictive --out e.csv",
                                      "export $s --format stan-csv --out e",
                                      "loo $s",
                                      "compare $s twin",
                                      "sensitivity $s",
                                      "repl $s <script",
                                      "repl $s --given p=0.5 <script",
                                      "runs $s --delete 1"};

typedef struct Scene {
    Shell shell;
    int watch; /* tells whether a private file was opened */
} Scene;

static const char *path_of(Scene *scene, const char *name) {
    char path[128];
    snprintf(path, sizeof path, "%s/work/%s", scene->shell.folder, name);
    return arena_string(&scene->shell.arena, path);
}

static Scene open_scene(const char *model) {
    Scene scene = {shell_open(), inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    shell_write(&scene.shell, "m.prob", model);
    shell_write(&scene.shell, "lib.prob", "let one = 1\n");
    shell_write(&scene.shell, "script",
                ":list\n:continue\n:trace\nlet more = 1\n:data n=2\n:data\n:reload\n");
    shell_succeed(&scene.shell, "prob m.prob --seed 1 --method mh --draws 20 --chains 2 --store sent && "
                                "rm m.prob lib.prob && mkdir private && "
                                "echo 'let one = 1' | tee private/lib.prob >private/notes");
    cr_assert_geq(inotify_add_watch(scene.watch, path_of(&scene, "private"), IN_ALL_EVENTS), 0);
    return scene;
}

static Scene open_plain_scene(void) {
    return open_scene("import \"lib.prob\"\nsample p ~ Beta(one, 1)\nobserve [1, 0, 1] ~ Bernoulli(p)\n");
}

static void put_text(Scene *scene, const char *name, int64_t position, const char *text) {
    Error error;
    Store *store = store_open(path_of(scene, "sent"), STORE_CHANGE, &error);
    cr_assert(store && database_begin_writing(store, 1, false, &error) &&
                  database_put(store, (Key){1, name, .position = position}, text, strlen(text), &error) &&
                  database_commit(store, &error),
              "%s", error.message);
    store_close(store);
}

/* Some command must say `mention`, which shows that the change to the store was met. Closes the scene. */
static void expect_harmless(Scene *scene, const char *mention) {
    bool mentioned = false;
    for (size_t index = 0; index < COUNT_OF(OPENERS); index++) {
        ShellResult result = shell_run(&scene->shell, "s=sent; cp sent twin; prob %s 2>&1", OPENERS[index]);
        char events[4096];
        cr_expect_leq(result.status, 1, "prob %s: status %d\n%s", OPENERS[index], result.status, result.out);
        cr_expect_lt(read(scene->watch, events, sizeof events), 0, "prob %s touched a private file",
                     OPENERS[index]);
        cr_expect(!strchr(result.out, '\033') && !strstr(result.out, "\xC2\x9B"), "prob %s printed an escape",
                  OPENERS[index]);
        mentioned |= strstr(result.out, mention) != NULL;
    }
    cr_expect(mentioned, "no command said `%s`", mention);
    close(scene->watch);
    shell_close(&scene->shell);
}

Test(foreign, an_import_that_the_store_lacks_is_not_sought) {
    Scene scene = open_plain_scene();
    put_text(&scene, "source", 0, "import \"private/lib.prob\"\nsample p ~ Beta(one, 1)\n");
    expect_harmless(&scene, "stored without its import private/lib.prob");
}

Test(foreign, stored_names_are_not_opened) {
    Scene scene = open_plain_scene();
    put_text(&scene, "model", 0, "private/notes");
    put_text(&scene, "source_name", 0, "private/notes");
    put_text(&scene, "source_name", 1, "private/lib.prob");
    expect_harmless(&scene, "does not come from a file");
}

Test(foreign, a_stored_intervention_imports_nothing) {
    Scene scene = open_plain_scene();
    put_text(&scene, "do", 0, "p=import \"private/lib.prob\"; one / 2");
    expect_harmless(&scene, "cannot import private/lib.prob");
}

Test(foreign, the_schema_runs_no_code) {
    static const char *const CHANGES[][2] = {
        {"ALTER TABLE runs RENAME TO kept; CREATE VIEW runs AS SELECT * FROM kept", "is corrupt"},
        {"DROP TABLE runs; CREATE VIRTUAL TABLE runs USING fts4(number, kind)", "no such module"},
        {"CREATE TRIGGER stop BEFORE DELETE ON runs BEGIN SELECT RAISE(ABORT, 'fired'); END", "Deleted"},
        {"PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES ('table', 'x', 'x', 0, "
         "'ATTACH ''private/notes'' AS x')",
         "is corrupt"}};
    for (size_t index = 0; index < COUNT_OF(CHANGES); index++) {
        Scene scene = open_plain_scene();
        sqlite3 *connection = NULL;
        sqlite3_open(path_of(&scene, "sent"), &connection);
        cr_assert_eq(sqlite3_exec(connection, CHANGES[index][0], NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(connection);
        expect_harmless(&scene, CHANGES[index][1]);
    }
}

/* In SQLite's format: a header, and at the end a name, its length, the sum of its bytes and a mark. */
Test(foreign, a_journal_that_names_another_file_is_refused) {
    static const char MARK[] = "\xD9\xD5\x05\xF9\x20\xA1\x63\xD7";
    Scene scene = open_plain_scene();
    const char *name = path_of(&scene, "private/notes");
    uint32_t figures[] = {htobe32((uint32_t)strlen(name)), 0};
    for (const char *next = name; *next; next++)
        figures[1] += (unsigned char)*next;
    figures[1] = htobe32(figures[1]);
    FILE *journal = fopen(path_of(&scene, "sent-journal"), "wb");
    cr_assert(journal);
    fprintf(journal, "%1024s%s", "", name);
    fwrite(figures, sizeof figures, 1, journal);
    fputs(MARK, journal);
    fclose(journal);
    expect_harmless(&scene, "is not a journal that Prob wrote");
}

#define STEERING                                                                                             \
    "\033[2J\xC2\x9B"                                                                                        \
    "2Jmarker"

Test(foreign, stored_texts_cannot_steer_the_terminal) {
    static const char *const FACTS[] = {"model",       "source_name", "reason", "version",
                                        "fingerprint", "warning",     "failure"};
    for (size_t round = 0; round < 2; round++) {
        Scene scene = open_scene("sample p ~ Beta(1, 1) # " STEERING "\n"
                                 "let names = [\"" STEERING "\", \"b\"]\n"
                                 "sample a[levels(names)] ~ Normal(0, 1)\n"
                                 "plate name in levels(names) { observe 1 ~ Normal(a[name], p) }\n"
                                 "pure if p > 0.5 then names[0] else \"b\"\n");
        for (size_t index = 0; index < COUNT_OF(FACTS) - !round; index++)
            put_text(&scene, FACTS[index], 0, STEERING);
        if (round)
            put_text(&scene, "source", 0, "require false, \"" STEERING "\"");
        expect_harmless(&scene, "marker");
    }
}

Test(foreign, an_import_shows_nothing_of_a_file_that_is_no_module) {
    static const char *const TEXTS[] = {"root:hunter2:0:0\n", "password = \"hunter2\"\n", "hunter2\n"};
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "import \"secret\"\npure one");
    shell_write(&shell, "linked.prob", "import \"link.prob\"");
    shell_succeed(&shell, "ln -s secret link.prob");
    for (size_t index = 0; index < COUNT_OF(TEXTS); index++) {
        shell_write(&shell, "secret", TEXTS[index]);
        static const char *const USES[] = {"check m.prob", "run m.prob", "repl m.prob", "check linked.prob",
                                           "run linked.prob"};
        for (size_t use = 0; use < COUNT_OF(USES); use++) {
            ShellResult result = shell_run(&shell, "prob %s 2>&1", USES[use]);
            EXPECT_HAS(result.out, "is not a Prob module");
            EXPECT_LACKS(result.out, "hunter2");
        }
    }
    shell_write(&shell, "secret", "let one = 1\n");
    shell_succeed(&shell, "prob check m.prob");
    ShellResult piped = shell_run(&shell, "rm secret && mkfifo secret && timeout 60 prob check m.prob");
    EXPECT_HAS(piped.err, "not a regular file");
    shell_close(&shell);
}
