/* Messages in frames: header lines, an empty line, and as many bytes as Content-Length says. */
#include "lsp/server.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

typedef enum Header { HEADER_SOUND, HEADER_MALFORMED, HEADER_ABSENT } Header;

/* Keeps the end of a line that is too long, since a header may follow a body that had no length. */
static bool read_line(FILE *input, Buffer *line) {
    buffer_truncate(line, 0);
    for (int next = getc(input); next != '\n'; next = getc(input)) {
        if (next == EOF)
            return false;
        if (line->length == 2 * LSP_HEADER_LIMIT) {
            memcpy(line->bytes, line->bytes + LSP_HEADER_LIMIT, LSP_HEADER_LIMIT);
            buffer_truncate(line, LSP_HEADER_LIMIT);
        }
        if (next != '\r')
            buffer_append(line, &(char){next ? (char)next : ' '}, 1);
    }
    return true;
}

static Header read_header(FILE *input, size_t *length) {
    static const char field[] = "Content-Length:";
    Buffer line = {};
    Header header = HEADER_MALFORMED;
    for (bool begun = false;; begun |= line.length > 0) {
        if (!read_line(input, &line)) {
            header = HEADER_ABSENT;
            break;
        }
        if (begun && !line.length)
            break;
        char *value = line.length ? strcasestr(line.bytes, field) : NULL;
        if (!value)
            continue;
        value += strlen(field);
        value += strspn(value, " \t");
        char *end = NULL;
        *length = strtoull(value, &end, 10);
        header = isdigit((unsigned char)*value) && !end[strspn(end, " \t")] ? HEADER_SOUND : HEADER_MALFORMED;
    }
    buffer_free(&line);
    return header;
}

/* Takes the messages. */
static bool send_all(FILE *output, json_t *messages, Error *error) {
    for (size_t index = 0; index < json_array_size(messages); index++) {
        char *body = memory_check(json_dumps(json_array_get(messages, index), JSON_COMPACT));
        fprintf(output, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
        free(body);
    }
    json_decref(messages);
    return !fflush(output) || error_set(error, NO_SPAN, "cannot write to the editor: %s", strerror(errno));
}

static bool send_failure(FILE *output, FailureCode code, const char *message, Error *error) {
    return send_all(output, json_pack("[o]", lsp_failure(NULL, code, message)), error);
}

static bool serve_body(Server *server, FILE *input, size_t length, FILE *output, Error *error) {
    if (length > LSP_MESSAGE_LIMIT) {
        error_set(error, NO_SPAN, "a message is larger than the limit of %d MiB", LSP_MESSAGE_LIMIT >> 20);
        send_failure(output, FAILURE_REQUEST, error->message, error);
        return false;
    }
    char *body = memory_resize(NULL, length, 1);
    bool served = fread(body, 1, length, input) == length
                      ? send_all(output, lsp_handle(server, body, length), error)
                      : error_set(error, NO_SPAN, "the input ends inside a message");
    free(body);
    return served;
}

bool lsp_serve(FILE *input, FILE *output, Error *error) {
    Server *server = lsp_new();
    bool sound = true;
    while (sound && !server->has_exited) {
        size_t length = 0;
        Header header = read_header(input, &length);
        if (header == HEADER_ABSENT)
            break;
        sound = header == HEADER_SOUND
                    ? serve_body(server, input, length, output, error)
                    : send_failure(output, FAILURE_PARSE, "a header needs a Content-Length in digits", error);
    }
    if (sound && server->phase != PHASE_SHUT_DOWN && (server->has_exited || server->phase == PHASE_SERVING))
        sound = error_set(error, NO_SPAN, "the editor left without `shutdown`");
    lsp_free(server);
    return sound;
}
