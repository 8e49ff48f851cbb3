/* What may follow the start of a word. */
#include "repl/actions.h"
#include "repl/editor.h"
#include "workflow/reference.h"

#include <ctype.h>
#include <glob.h>
#include <string.h>

enum { SITES_AHEAD = 20000 };

static void add(Completions *completions, const char *word) {
    if (strncmp(word, completions->word, strlen(completions->word)) != 0)
        return;
    const Text *text = text_intern_string(&completions->seen, word);
    if (text->id == completions->words.count)
        VECTOR_PUSH(completions->words, text->bytes);
}

static void add_actions(Completions *completions, bool with_colon) {
    for (const Action *action = ACTIONS; action->name; action++)
        add(completions, action->name + !with_colon);
}

static void add_globals(Completions *completions) {
    for (size_t index = 0; reference_word(index); index++)
        add(completions, reference_word(index));
}

static void add_names(Completions *completions, const Stage *stage) {
    Names names = {};
    program_names(&stage->project->program, &names);
    for (size_t index = 0; index < names.count; index++)
        add(completions, names.items[index]->bytes);
    free(names.items);
    add_globals(completions);
}

static void add_addresses(Completions *completions, Stage *stage) {
    Stop stop = stepper_start(&stage->stepper);
    while (stop.position < SITES_AHEAD && stepper_next(&stage->stepper, &stop, &(Error){}) &&
           stop.kind == STOP_SITE)
        add(completions, address_brief(stop.site.address).text);
    stop_free(&stop);
}

static void add_files(Completions *completions) {
    Buffer pattern = {};
    buffer_format(&pattern, "%s*", completions->word);
    glob_t files = {};
    glob(pattern.bytes, GLOB_MARK, NULL, &files);
    for (size_t index = 0; index < files.gl_pathc; index++)
        add(completions, files.gl_pathv[index]);
    globfree(&files);
    buffer_free(&pattern);
}

static const char *last_name(const char *line, const char *end) {
    while (end > line && (isalnum((unsigned char)end[-1]) || end[-1] == '_' || (unsigned char)end[-1] > 0x7F))
        end--;
    return end;
}

static void add_fields(Completions *completions, Stage *stage, const char *line) {
    const char *dot = completions->word - 1;
    const char *start = last_name(line, dot);
    const Text *name = text_find(&stage->project->interner, start, (size_t)(dot - start));
    Value value = name ? walker_find(&stage->stop.walker, name) : NO_VALUE;
    for (size_t index = 0;
         (value.type == VALUE_RECORD || value.type == VALUE_TABLE) && index < record_count(value); index++)
        add(completions, value.record->names[index]->bytes);
    value_release(value);
}

static void complete_code(Completions *completions, Stage *stage, const char *line) {
    const char *word = completions->word = last_name(line, line + strlen(line));
    if (word > line + 1 && word[-1] == '.' && word[-2] != '.')
        add_fields(completions, stage, line);
    else if (*word)
        add_names(completions, stage);
}

static void complete_operand(Completions *completions, Stage *stage, Operand kind, const char *operand) {
    completions->word = operand;
    if (kind == OPERAND_FILE) {
        completions->word = strchr(operand, '=') ? strchr(operand, '=') + 1 : operand;
        completions->word += strspn(completions->word, " ");
        add_files(completions);
    } else if (kind == OPERAND_ADDRESS && (project_find_equals(operand) || !strncmp(operand, "if ", 3))) {
        complete_code(completions, stage, operand);
    } else if (kind == OPERAND_ADDRESS) {
        add_addresses(completions, stage);
    } else if (kind == OPERAND_TOPIC) {
        add_actions(completions, *operand == ':');
        add_globals(completions);
    }
    for (size_t mode = 0; kind == OPERAND_HANDLER && mode < COUNT_OF(MODE_NAMES); mode++)
        add(completions, MODE_NAMES[mode]);
}

static int compare_words(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void completions_find(Completions *completions, Repl *repl, const char *line) {
    line += strspn(line, " ");
    size_t length = strcspn(line, " ");
    const Action *action = action_find(line, length);
    completions->word = line;
    if (*line != ':')
        complete_code(completions, repl->stage, line);
    else if (!line[length])
        add_actions(completions, true);
    else if (action)
        complete_operand(completions, repl->stage, action->operand,
                         line + length + strspn(line + length, " "));
    if (completions->words.count)
        qsort(completions->words.items, completions->words.count, sizeof(char *), compare_words);
}

void completions_free(Completions *completions) {
    interner_free(&completions->seen);
    free(completions->words.items);
}
