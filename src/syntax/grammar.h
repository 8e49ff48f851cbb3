/* The parser that Lemon generates from grammar/parser.y. */
#pragma once

#include "syntax/tree.h"

typedef struct Grammar Grammar;

Grammar *grammar_new(Tree *tree);
void grammar_free(Grammar *grammar);
/* Whether the token may come next. Only such a token may be fed. */
bool grammar_accepts(const Grammar *grammar, TokenKind kind);
void grammar_feed(Grammar *grammar, Token token);
/* The number of symbols that wait for the rest of their rule. */
size_t grammar_depth(const Grammar *grammar);
