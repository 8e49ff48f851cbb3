/* The lists of words under editors/ are those of the interpreter. With PROB_REWRITE set, as by
   `make editor-words`, they are made so. */
#include "interp/interp.h"
#include "syntax/token.h"

#include <criterion/criterion.h>
#include <string.h>

typedef enum WordKind { KEYWORDS, LITERALS, CONSTANTS, FUNCTIONS, DISTRIBUTIONS, WORD_KINDS } WordKind;

typedef struct Editor {
    const char *path, *separator, *end;
    const char *starts[WORD_KINDS]; /* what stands just before each list */
} Editor;

#define VIM(group) "call s:Words('prob" group "', '"
#define EMACS(name) "(defconst prob--" name "\n  '(\""
#define TEXTMATE(scope) "\"" scope ".prob\",\n      \"match\": \"(?:"
#define QUERY(capture) "(#any-of? @" capture " \""

static const Editor EDITORS[] = {
    {"editors/vim/syntax/prob.vim",
     " ",
     "'",
     {VIM("Keyword"), VIM("Literal"), VIM("Constant"), VIM("Builtin"), VIM("Distribution")}},
    {"editors/emacs/prob-mode.el",
     "\" \"",
     "\")",
     {EMACS("keywords"), EMACS("literals"), EMACS("constants"), EMACS("functions"), EMACS("distributions")}},
    {"editors/vscode/prob.tmLanguage.json",
     "|",
     ")",
     {TEXTMATE("keyword.control"), TEXTMATE("constant.language"), TEXTMATE("support.constant"),
      TEXTMATE("support.function"), TEXTMATE("support.type.distribution")}},
    /* Literals are nodes of this grammar, so its queries have no list of them. */
    {"editors/tree-sitter/queries/highlights.scm",
     "\" \"",
     "\")",
     {NULL, NULL, QUERY("constant.builtin"), QUERY("function.builtin"), QUERY("type")}},
    {"editors/tree-sitter/queries/highlights.scm", "\" \"", "\"]", {"; Keywords\n[\""}},
};

static WordKind kind_of_keyword(TokenKind token) {
    return token == TOKEN_TRUE || token == TOKEN_FALSE || token == TOKEN_MISSING ? LITERALS : KEYWORDS;
}

static WordKind kind_of_global(size_t index) {
    const char *signature = NULL;
    const char *meaning = NULL;
    if (!global_help(index, &signature, &meaning))
        return DISTRIBUTIONS;
    return strchr(signature, '(') ? FUNCTIONS : CONSTANTS;
}

static Buffer join_words(WordKind kind, const char *separator) {
    Buffer words = {};
    for (TokenKind token = 0; token < TOKEN_KINDS; token++)
        if (token_is_keyword(token) && kind_of_keyword(token) == kind)
            buffer_format(&words, "%s%s", words.length ? separator : "", token_spelling(token));
    for (size_t index = 0; index < global_count(); index++)
        if (kind_of_global(index) == kind)
            buffer_format(&words, "%s%s", words.length ? separator : "", global_name(index));
    return words;
}

static void check_list(const Editor *editor, WordKind kind) {
    Buffer text = {};
    Error error;
    cr_assert(buffer_read_file(&text, editor->path, SIZE_MAX, &error), "%s", error.message);
    const char *start = strstr(text.bytes, editor->starts[kind]);
    cr_assert(start, "%s lacks %s", editor->path, editor->starts[kind]);
    start += strlen(editor->starts[kind]);
    const char *end = strstr(start, editor->end);
    cr_assert(end, "%s leaves a list open", editor->path);

    Buffer words = join_words(kind, editor->separator);
    Buffer wanted = {};
    buffer_format(&wanted, "%.*s%s%s", (int)(start - text.bytes), text.bytes, words.bytes, end);
    if (getenv("PROB_REWRITE")) {
        FILE *file = fopen(editor->path, "w");
        cr_assert(file && fputs(wanted.bytes, file) >= 0 && !fclose(file), "cannot write %s", editor->path);
    } else {
        cr_expect(!strcmp(text.bytes, wanted.bytes), "%s is out of date at %s; run `make editor-words`",
                  editor->path, editor->starts[kind]);
    }
    buffer_free(&wanted);
    buffer_free(&words);
    buffer_free(&text);
}

Test(editors, list_the_words_of_the_interpreter) {
    for (size_t index = 0; index < COUNT_OF(EDITORS); index++)
        for (WordKind kind = 0; kind < WORD_KINDS; kind++)
            if (EDITORS[index].starts[kind])
                check_list(&EDITORS[index], kind);
}
