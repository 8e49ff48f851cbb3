/* The language server. */
#pragma once

#include "base/base.h"

#include <jansson.h>

enum { LSP_MESSAGE_LIMIT = 256 << 20, LSP_HEADER_LIMIT = 8192 };

typedef struct Server Server;

Server *lsp_new(void);
void lsp_free(Server *server);
/* One message, without its header, to the array of messages that follow from it. The caller owns that. */
json_t *lsp_handle(Server *server, const char *message, size_t length);

/* Serves framed messages up to `exit` or the end of the input. It fails if a session was begun and not shut
   down, or if the frames cannot be followed. */
bool lsp_serve(FILE *input, FILE *output, Error *error);
