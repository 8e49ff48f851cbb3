/* What the files of this folder share. */
#pragma once

#include "lsp/lsp.h"
#include "workflow/reference.h"
#include "workflow/review.h"

/* lines.c: between byte offsets and the protocol's lines and UTF-16 columns. */
typedef struct Lines {
    const Source *source;
    VECTOR(uint32_t) starts;
    uint32_t last_offset, last_column; /* so that places along one long line cost its length once */
} Lines;

Lines lines_of(const Source *source);
json_t *lines_range(Lines *lines, uint32_t start, uint32_t end);
/* False if it is no position. One past the end of a line or of the text means that end. */
bool position_offset(const json_t *position, const char *text, size_t length, uint32_t *offset);

/* unicode.c: JSON from text that may not be Unicode. The stand-in takes the place of each flaw. */
#define STAND_IN "\xEF\xBF\xBD"

json_t *lsp_text(const char *text);
json_t *lsp_parse(const char *message, size_t length, json_error_t *flaw);

/* files.c. Strings that these return are the caller's to free. */
/* The path of a file URI, and any other URI as it is. */
char *file_name_of(const char *uri);
char *file_uri_of(const char *path);
/* The same for all names of one file. */
char *file_key_of(const char *name);
/* Refuses anything but a regular file. */
bool file_read(const char *path, Buffer *text, Error *error);
bool file_is_standard(const Source *source);
/* The path of a read-only copy of a standard module, which is made if need be; or NULL. */
char *file_of_standard(const Source *module);
bool file_is_copy(const char *key);

typedef VECTOR(char *) Paths;

bool paths_hold(const Paths *paths, const char *path);
void paths_free(Paths *paths);

/* documents.c */
typedef struct Draft {
    char *key;
    Buffer text;
} Draft;

typedef VECTOR(Draft) Drafts;

/* Starts zeroed, and must not move. */
typedef struct Analysis {
    Importer importer;
    const Server *server;
    const Drafts *drafts; /* if given, they stand for their files */
    Survey survey;
    const Source *source; /* NULL if it is too large */
    Paths wanted;         /* the keys of the files that it tried to import */
    VECTOR(Lines) lines;
} Analysis;

typedef struct Document {
    char *uri, *name, *key;
    json_int_t version;
    Buffer text;
    bool is_out_of_step; /* a change was lost, so edits made from this text would damage the editor's */
    Analysis analysis;
} Document;

/* From a draft, an open document or the disk, whichever comes first. */
bool text_of_file(const Server *server, const Drafts *drafts, const char *name, Buffer *text, Error *error);
void analysis_open(Analysis *analysis, const Server *server, const Drafts *drafts, const char *name);
void analysis_close(Analysis *analysis);
json_t *analysis_range(Analysis *analysis, Span span);
/* These give NULL for a standard module that cannot be copied. */
json_t *analysis_uri(const Analysis *analysis, const Source *source);
json_t *analysis_location(Analysis *analysis, Span span);
Document *document_with_key(const Server *server, const char *key);
void document_free(Document *document);

/* server.c */
typedef enum Phase { PHASE_NEW, PHASE_SERVING, PHASE_SHUT_DOWN } Phase;

typedef struct Client {
    bool hover_markdown, completion_markdown, signature_markdown;
    bool nested_symbols, label_offsets, related_places, watches_files;
} Client;

struct Server {
    Phase phase;
    bool has_exited;
    Client client;
    Paths folders;
    VECTOR(Document *) documents;
    json_t *outbox;
};

typedef enum FailureCode {
    FAILURE_PARSE = -32700,
    FAILURE_REQUEST = -32600,
    FAILURE_METHOD = -32601,
    FAILURE_PARAMETERS = -32602,
    FAILURE_TOO_EARLY = -32002,
    FAILURE_REFUSED = -32803,
} FailureCode;

typedef struct Request {
    Server *server;
    const json_t *parameters;
    Document *document; /* these three are set for a method that takes them */
    Analysis *analysis;
    uint32_t offset;
    FailureCode code;
    Error failure;
} Request;

/* Gives the result, or NULL for none. */
typedef json_t *Responder(Request *request);

/* Returns NULL. */
#define REQUEST_FAIL(request, why, ...)                                                                      \
    ((request)->code = (why), error_set(&(request)->failure, NO_SPAN, __VA_ARGS__), (json_t *)NULL)

/* The member at a path such as "textDocument.uri", or NULL. */
json_t *lsp_member(const json_t *object, const char *path);
/* Takes `id`, which may be NULL. */
json_t *lsp_failure(json_t *id, FailureCode code, const char *message);
/* Takes `parameters`. */
void server_notify(Server *server, const char *method, json_t *parameters);

Responder document_open, document_change, document_close, documents_refresh;
Responder respond_hover, respond_completion, respond_signature, respond_symbols, respond_formatting;
Responder respond_definition, respond_references, respond_prepare_rename, respond_rename;

/* describe.c: help as Markdown or plain text. */
typedef struct Page {
    Buffer text;
    bool markdown;
} Page;

/* Each adds a paragraph. Prose stays as it is written, but for `code`. */
void page_code(Page *page, const char *code);
void page_prose(Page *page, const char *prose);
void page_reference(Page *page, const Reference *entry);
void page_parameter(Page *page, const ParameterHelp *help);
/* The comment on the lines right above a place, or else at the end of its line. */
void page_comment(Page *page, Span span);
void page_module(Page *page, const Source *module);
/* Frees the page. */
json_t *page_take(Page *page);
void describe_parameter(Buffer *text, const Function *function, uint32_t index);
/* In one line. */
void describe_definition(Buffer *text, const Definition *definition);

/* cursor.c: what the tokens around a place say, however broken the statement is. */
typedef struct Surroundings {
    Token word;       /* the name, keyword, number, text or comment that holds or ends at the place, if any */
    Token previous;   /* the token before that or the place, comments aside */
    Token callee;     /* of the innermost call that is open, if any */
    bool directly;    /* no other bracket is open inside that call */
    bool in_text;     /* inside quotes that are not closed */
    bool lists_names; /* the place starts one more name of a `data`, a loop or a function's parameters */
    uint32_t position; /* how many arguments before this one have no label */
    Span label;        /* of that argument */
    Span labels[16];   /* the first that the call has */
    size_t label_count;
} Surroundings;

Surroundings surroundings_at(const Source *source, uint32_t offset);
bool surroundings_have_label(const Surroundings *around, const char *label);
bool span_spells(Span span, const char *word);

/* At most one is set. */
typedef struct Meaning {
    const Definition *definition;
    Reference entry; /* its `meaning` is NULL if it is not set */
} Meaning;

Meaning meaning_of(const Survey *survey, Token word);

typedef VECTOR(const Definition *) Definitions;

/* Those that a name which starts at `offset` could mean, the innermost first. */
Definitions definitions_at(const Survey *survey, const Source *source, uint32_t offset);
