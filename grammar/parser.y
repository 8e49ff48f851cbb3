/* The grammar. A symbol's value is its span; the nodes wait on the Tree's own stack (see syntax/tree.h).
   The caller drops the newlines that do not end a statement, and turns keywords used as labels into names. */

%include {
#define NDEBUG /* leaves out Lemon's tracing, which keeps global state */
#include "syntax/grammar.h"
}

%name lemon_
%token_prefix TOKEN_
%token_type {Span}
%default_type {Span}
%extra_context {Tree *tree}
%stack_size 0

/* Keywords come first and together, from AND to WHILE. */
%token AND AS CONDITION DATA ELSE FACTOR FALSE FN FOR IF IMPORT IN LET MISSING NOT OBSERVE OR PLATE PURE
       REQUIRE SAMPLE THEN TRUE VAR WHILE.
%token COMMENT TILDE ASSIGN PLUS_ASSIGN COMMA.

%right ELSE ARROW.
%left OR.
%left AND.
%right NOT.
%left EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL. /* tree_binary refuses chains of these */
%left RANGE RANGE_INCLUSIVE.                                 /* and of these */
%left PLUS MINUS.
%left STAR SLASH DOUBLE_SLASH PERCENT AT.
%right CARET.
%left OPEN_ROUND OPEN_SQUARE DOT.

program ::= statements.

statements ::= lines.
statements ::= lines statement.
lines ::= .
lines ::= lines NEWLINE|SEMICOLON.
lines ::= lines statement NEWLINE|SEMICOLON.

block(S) ::= OPEN_CURLY(A) statements CLOSE_CURLY(Z). { S = tree_node(tree, NODE_BLOCK, A, Z); }

statement ::= expression.
statement ::= branch.
statement ::= DATA input.
statement ::= DATA(A) inputs COMMA input(Z). { tree_node(tree, NODE_BLOCK, A, Z); }
statement ::= SAMPLE(A) NAME(N) element TILDE expression(Z). { tree_named(tree, NODE_SAMPLE, A, N, Z); }
statement ::= LET(A) NAME(N) element ASSIGN expression(Z). { tree_named(tree, NODE_LET, A, N, Z); }
statement ::= VAR(A) NAME(N) ASSIGN expression(Z). { tree_named(tree, NODE_VAR, A, N, Z); }
statement ::= expression(A) ASSIGN expression(Z). { tree_assign(tree, A, Z, false); }
statement ::= expression(A) PLUS_ASSIGN expression(Z). { tree_assign(tree, A, Z, true); }
statement ::= effect.
statement ::= effect AS NAME(N). { tree_rename(tree, N); }
statement ::= PURE(A) expression(Z). { tree_node(tree, NODE_PURE, A, Z); }
statement ::= PLATE(A) header(H) block(Z). { tree_loop(tree, NODE_PLATE, A, H, Z); }
statement ::= FOR(A) header(H) block(Z). { tree_loop(tree, NODE_FOR, A, H, Z); }
statement ::= WHILE(A) expression block(Z). { tree_loop(tree, NODE_WHILE, A, (LoopNames){}, Z); }
statement ::= FN(A) NAME(N) signature block(Z). { tree_function(tree, A, N, Z); }
statement ::= REQUIRE(A) expression(Z). { tree_node(tree, NODE_REQUIRE, A, Z); }
statement ::= REQUIRE(A) expression COMMA expression(Z). { tree_node(tree, NODE_REQUIRE, A, Z); }
statement ::= IMPORT(A) NAME|TEXT(N). { tree_named(tree, NODE_IMPORT, A, N, N); }

effect ::= OBSERVE(A) expression TILDE expression(Z). { tree_node(tree, NODE_OBSERVE, A, Z); }
effect ::= FACTOR(A) expression(Z). { tree_node(tree, NODE_FACTOR, A, Z); }
effect ::= CONDITION(A) expression(Z). { tree_node(tree, NODE_CONDITION, A, Z); }

branch(S) ::= IF(A) expression block(Z). { S = tree_node(tree, NODE_IF, A, Z); }
branch(S) ::= IF(A) expression block ELSE block(Z). { S = tree_node(tree, NODE_IF, A, Z); }
branch(S) ::= IF(A) expression block ELSE branch(Z). { S = tree_node(tree, NODE_IF, A, Z); }

inputs ::= input.
inputs ::= inputs COMMA input.
input(S) ::= NAME(N). { S = tree_named(tree, NODE_DATA, N, N, N); }
input(S) ::= NAME(N) ASSIGN expression(Z). { S = tree_named(tree, NODE_DATA, N, N, Z); }

element ::= .
element ::= OPEN_SQUARE items comma CLOSE_SQUARE.

%type header {LoopNames}
header(H) ::= NAME(I) IN expression. { H = (LoopNames){.item = I}; }
header(H) ::= NAME(K) COMMA NAME(I) IN expression. { H = (LoopNames){.key = K, .item = I}; }

signature ::= OPEN_ROUND CLOSE_ROUND.
signature ::= OPEN_ROUND parameters comma CLOSE_ROUND.
parameters ::= parameter.
parameters ::= parameters COMMA parameter.
parameter ::= NAME(N). { tree_parameter(tree, N); }
parameter ::= NAME(N) ASSIGN expression. { tree_label(tree, N); }

expression(S) ::= INTEGER|REAL|TEXT|TRUE|FALSE|MISSING(A). { S = tree_literal(tree, @A, A); }
expression(S) ::= NAME(N). { S = tree_named(tree, NODE_NAME, N, N, N); }
expression(S) ::= OPEN_ROUND(A) expression CLOSE_ROUND(Z). { S = tree_group(tree, A, Z); }
expression(S) ::= OPEN_SQUARE(A) CLOSE_SQUARE(Z). { S = tree_node(tree, NODE_ARRAY, A, Z); }
expression(S) ::= OPEN_SQUARE(A) items comma CLOSE_SQUARE(Z). { S = tree_node(tree, NODE_ARRAY, A, Z); }
expression(S) ::= OPEN_SQUARE(A) expression FOR header(H) filter CLOSE_SQUARE(Z). {
    S = tree_loop(tree, NODE_COMPREHENSION, A, H, Z);
}
expression(S) ::= OPEN_CURLY(A) CLOSE_CURLY(Z). { S = tree_node(tree, NODE_RECORD, A, Z); }
expression(S) ::= OPEN_CURLY(A) fields comma CLOSE_CURLY(Z). { S = tree_node(tree, NODE_RECORD, A, Z); }
expression(S) ::= expression(A) OPEN_ROUND CLOSE_ROUND(Z). { S = tree_node(tree, NODE_CALL, A, Z); }
expression(S) ::= expression(A) OPEN_ROUND arguments comma CLOSE_ROUND(Z). {
    S = tree_node(tree, NODE_CALL, A, Z);
}
expression(S) ::= expression(A) OPEN_SQUARE indices comma CLOSE_SQUARE(Z). {
    S = tree_node(tree, NODE_INDEX, A, Z);
}
expression(S) ::= expression(A) DOT NAME(N). { S = tree_named(tree, NODE_FIELD, A, N, N); }
expression(S) ::= FN(A) signature ARROW expression(Z). { S = tree_lambda(tree, A, Z); }
expression(S) ::= IF(A) expression THEN expression ELSE expression(Z). {
    S = tree_node(tree, NODE_CHOOSE, A, Z);
}
expression(S) ::= expression(A) OR expression(Z). { S = tree_node(tree, NODE_OR, A, Z); }
expression(S) ::= expression(A) AND expression(Z). { S = tree_node(tree, NODE_AND, A, Z); }
expression(S) ::= NOT(A) expression(Z). { S = tree_operator(tree, OPERATOR_NOT, A, Z); }
/* `^` groups to the right, so at its level `-x^2` is `-(x^2)`. */
expression(S) ::= MINUS(A) expression(Z). [CARET] { S = tree_operator(tree, OPERATOR_NEGATE, A, Z); }
expression(S) ::= expression(A) EQUAL|NOT_EQUAL|LESS|LESS_EQUAL|GREATER|GREATER_EQUAL(O) expression(Z). {
    S = tree_binary(tree, @O, A, Z);
}
expression(S) ::= expression(A) RANGE|RANGE_INCLUSIVE(O) expression(Z). { S = tree_binary(tree, @O, A, Z); }
expression(S) ::= expression(A) PLUS|MINUS(O) expression(Z). { S = tree_binary(tree, @O, A, Z); }
expression(S) ::= expression(A) STAR|SLASH|DOUBLE_SLASH|PERCENT|AT(O) expression(Z). {
    S = tree_binary(tree, @O, A, Z);
}
expression(S) ::= expression(A) CARET expression(Z). { S = tree_operator(tree, OPERATOR_POWER, A, Z); }

comma ::= .
comma ::= COMMA.

filter ::= .
filter ::= IF expression.

items ::= expression.
items ::= items COMMA expression.

indices ::= index.
indices ::= indices COMMA index.
index ::= expression.
index ::= COLON(A). { tree_node(tree, NODE_WHOLE, A, A); }

arguments ::= argument.
arguments ::= arguments COMMA argument.
argument ::= expression.
argument ::= NAME(N) COLON expression. { tree_label(tree, N); }

fields ::= field.
fields ::= fields COMMA field.
field ::= NAME(N). { tree_label(tree, tree_named(tree, NODE_NAME, N, N, N)); }
field ::= NAME(N) COLON expression. { tree_label(tree, N); }
field ::= TEXT(N) COLON expression. { tree_label(tree, N); }

%code {
static_assert(YYNTOKEN == TOKEN_KINDS, "TOKEN_KINDS must follow the last token");

Grammar *grammar_new(Tree *tree) {
    yyParser *parser = NEW(yyParser, 1);
    lemon_Init(parser, tree);
    return (Grammar *)parser;
}

void grammar_free(Grammar *grammar) {
    lemon_Free(grammar, free);
}

void grammar_feed(Grammar *grammar, Token token) {
    lemon_(grammar, token.kind, token.span);
}

size_t grammar_depth(const Grammar *grammar) {
    const yyParser *parser = (const yyParser *)grammar;
    return (size_t)(parser->yytos - parser->yystack);
}

/* Plays the reductions that the token would cause, without their actions. The states that they push go on a
   stack of their own, which only a run of empty rules makes deeper than one. */
bool grammar_accepts(const Grammar *grammar, TokenKind kind) {
    const yyStackEntry *top = ((const yyParser *)grammar)->yytos;
    YYACTIONTYPE pushed[YYNRULE];
    int count = 0;
    YYACTIONTYPE action = yy_find_shift_action((YYCODETYPE)kind, top->stateno);
    while (action >= YY_MIN_REDUCE) {
        int rule = action - YY_MIN_REDUCE;
        count += yyRuleInfoNRhs[rule]; /* the rule's length, negated */
        if (count < 0) {
            top += count;
            count = 0;
        }
        YYACTIONTYPE state = yy_find_reduce_action(count ? pushed[count - 1] : top->stateno, yyRuleInfoLhs[rule]);
        pushed[count++] = state;
        action = yy_find_shift_action((YYCODETYPE)kind, state);
    }
    return action <= YY_MAX_SHIFTREDUCE || action == YY_ACCEPT_ACTION;
}
}
