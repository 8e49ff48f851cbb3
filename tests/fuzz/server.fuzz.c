/* A model; the file a.prob; further messages, one a line; and raw bytes. The model is opened, asked
   everything at a few places, and edited. Every reply is framed JSON, and every question of the harness gets
   its own. */
#include "harness.h"

#include "lsp/lsp.h"
#include "value/format.h"

#include <string.h>
#include <sys/stat.h>

#define FOLDER "file:///proc/self/cwd/work"
#define DOCUMENT "\"textDocument\":{\"uri\":\"" FOLDER "/model.prob\"}"

enum { PLACES = 3 };

static const char *const METHODS[] = {"hover",      "signatureHelp", "definition",
                                      "references", "prepareRename", "rename"};
static const char *const NEW_NAMES[] = {"fresh", "x", "mu", "σ²"};
static const char ABILITIES[] =
    "{\"textDocument\":{\"hover\":{\"contentFormat\":[\"markdown\"]},"
    "\"documentSymbol\":{\"hierarchicalDocumentSymbolSupport\":true},"
    "\"publishDiagnostics\":{\"relatedInformation\":true},\"signatureHelp\":{\"signatureInformation\":{"
    "\"parameterInformation\":{\"labelOffsetSupport\":true}}}}}";

typedef struct Talk {
    Buffer frames;
    size_t questions;
} Talk;

static void frame(Talk *talk, const char *message, size_t length) {
    buffer_format(&talk->frames, "Content-Length: %zu\r\n\r\n", length);
    buffer_append(&talk->frames, message, length);
}

__attribute__((format(printf, 4, 5))) static void say(Talk *talk, bool asks, const char *method,
                                                      const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *parameters = text_format_anew(format, arguments);
    va_end(arguments);
    Buffer message = {};
    buffer_append_string(&message, "{");
    if (asks)
        buffer_format(&message, "\"id\":%zu,", talk->questions++);
    buffer_format(&message, "\"jsonrpc\":\"2.0\",\"method\":\"%s%s\",\"params\":{%s}}",
                  strcmp(method, "initialize") ? "textDocument/" : "", method, parameters);
    frame(talk, message.bytes, message.length);
    buffer_free(&message);
    free(parameters);
}

/* Bytes that are not UTF-8 go as they are, as some editors send them. */
static void open_model(Talk *talk, const Source *model) {
    Buffer text = {};
    for (size_t index = 0; index < model->length; index++) {
        unsigned char byte = model->text[index];
        if (byte < ' ' || byte == '"' || byte == '\\')
            buffer_format(&text, "\\u%04x", byte);
        else
            BUFFER_PUT(&text, byte);
    }
    say(talk, false, "didOpen", "\"textDocument\":{\"uri\":\"" FOLDER "/model.prob\",\"text\":\"%s\"}",
        buffer_string(&text));
    buffer_free(&text);
}

static Phrase any_place(const Source *model, Random *random) {
    Position place = span_position((Span){model, random_below(random, model->length + 1), 0});
    Buffer text = {};
    buffer_format(&text, "{\"line\":%u,\"character\":%u}", place.line - 1, place.column - 1);
    return phrase_take(&text);
}

static void work_on(Talk *talk, const Source *model, Random *random) {
    say(talk, true, "documentSymbol", DOCUMENT);
    say(talk, true, "formatting", DOCUMENT);
    for (size_t round = 0; round < PLACES; round++) {
        Phrase place = any_place(model, random);
        for (size_t index = 0; index < COUNT_OF(METHODS); index++)
            say(talk, true, METHODS[index], DOCUMENT ",\"position\":%s,\"newName\":\"%s\"", place.text,
                NEW_NAMES[random_below(random, COUNT_OF(NEW_NAMES))]);
    }
    Phrase start = any_place(model, random);
    Phrase end = any_place(model, random);
    say(talk, false, "didChange",
        DOCUMENT ",\"contentChanges\":[{\"range\":{\"start\":%s,\"end\":%s},\"text\":\"\"}]", start.text,
        end.text);
    say(talk, true, "completion", DOCUMENT ",\"position\":%s", start.text);
}

static void check_replies(const char *next, const char *end, size_t questions) {
    static const char HEADER[] = "Content-Length: ";
    size_t answered = 0;
    while (next < end) {
        EXPECT(!strncmp(next, HEADER, strlen(HEADER)), "a reply has no header");
        char *body = NULL;
        size_t length = strtoull(next + strlen(HEADER), &body, 10);
        body += strspn(body, "\r\n");
        json_t *reply =
            length <= (size_t)(end - body) ? json_loadb(body, length, JSON_ALLOW_NUL, NULL) : NULL;
        json_t *id = json_object_get(reply, "id");
        bool is_answer = id && !json_object_get(reply, "result") != !json_object_get(reply, "error");
        EXPECT(is_answer || (json_object_get(reply, "method") && json_object_get(reply, "params")),
               "a reply is no JSON-RPC message: %.300s", body);
        answered += is_answer && json_is_integer(id) && (size_t)json_integer_value(id) == answered;
        json_decref(reply);
        next = body + length;
    }
    EXPECT(answered >= questions, "question %zu has no answer", answered);
}

void fuzz_one(const Input *input) {
    const Source *model = &input->sections[0];
    const Source *messages = &input->sections[2];
    mkdir("work", S_IRWXU);
    scratch_write("work/a.prob", input->sections[1].text, input->sections[1].length);
    Random random = random_stream((RandomKey){.seed = hash_bytes(model->text, model->length)});
    Talk talk = {};
    say(&talk, true, "initialize", "\"rootUri\":\"" FOLDER "\",\"capabilities\":%s",
        random_below(&random, 2) ? ABILITIES : "{}");
    open_model(&talk, model);
    work_on(&talk, model, &random);
    for (size_t start = 0, length = 0; start < messages->length; start += length + 1) {
        length = strcspn(messages->text + start, "\n");
        frame(&talk, messages->text + start, length);
    }
    buffer_append(&talk.frames, input->sections[3].text, input->sections[3].length);

    char *replies = NULL;
    size_t length = 0;
    FILE *from = fmemopen(talk.frames.bytes, talk.frames.length, "r");
    FILE *to = open_memstream(&replies, &length);
    Error error = {};
    if (!lsp_serve(from, to, &error))
        expect_error(&error);
    fclose(from);
    fclose(to);
    check_replies(replies, replies + length, talk.questions);
    free(replies);
    buffer_free(&talk.frames);
}
