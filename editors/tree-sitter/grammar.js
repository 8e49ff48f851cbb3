// Follows grammar/parser.y. A line break is a blank unless src/scanner.c finds that it ends a statement.

// From the loosest to the tightest.
const [CHOICE, OR, AND, NOT, COMPARISON, RANGE, SUM, PRODUCT, POWER, POSTFIX] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

const commas = (rule) => seq(rule, repeat(seq(",", rule)));
const list = (rule) => seq(commas(rule), optional(","));

module.exports = grammar({
  name: "prob",
  externals: ($) => [$._line_end, $._real_ending_in_dot],
  extras: ($) => [/[ \t\f\r\n\uFEFF\p{Zs}]/, $.comment],
  word: ($) => $.identifier,
  supertypes: ($) => [$._statement, $._expression],

  rules: {
    source_file: ($) => optional($._statements),
    block: ($) => seq("{", optional($._statements), "}"),
    _statements: ($) => choice($._statement, seq(repeat1($._line), optional($._statement))),
    _line: ($) => choice(";", seq($._statement, choice($._line_end, ";"))),

    _statement: ($) =>
      choice(
        $.data_statement,
        $.sample_statement,
        $.observe_statement,
        $.factor_statement,
        $.condition_statement,
        $.let_statement,
        $.var_statement,
        $.assignment,
        $.if_statement,
        $.for_statement,
        $.plate_statement,
        $.while_statement,
        $.function_definition,
        $.pure_statement,
        $.require_statement,
        $.import_statement,
        $.expression_statement,
      ),

    data_statement: ($) => seq("data", commas(alias($.parameter, $.input))),
    sample_statement: ($) => seq("sample", $._defined, "~", field("distribution", $._expression)),
    observe_statement: ($) =>
      seq("observe", $._value, "~", field("distribution", $._expression), optional($._address)),
    factor_statement: ($) => seq("factor", $._value, optional($._address)),
    condition_statement: ($) => seq("condition", $._value, optional($._address)),
    let_statement: ($) => seq("let", $._defined, "=", $._value),
    var_statement: ($) => seq("var", field("name", $.identifier), "=", $._value),
    assignment: ($) => seq(field("name", $.identifier), choice("=", "+="), $._value),
    if_statement: ($) =>
      seq(
        "if",
        field("condition", $._expression),
        field("consequence", $.block),
        optional(seq("else", field("alternative", choice($.block, $.if_statement)))),
      ),
    for_statement: ($) => seq("for", $._header, field("body", $.block)),
    plate_statement: ($) => seq("plate", $._header, field("body", $.block)),
    while_statement: ($) => seq("while", field("condition", $._expression), field("body", $.block)),
    function_definition: ($) => seq("fn", field("name", $.identifier), $.parameters, field("body", $.block)),
    pure_statement: ($) => seq("pure", $._value),
    require_statement: ($) => seq("require", $._value, optional(seq(",", field("message", $._expression)))),
    import_statement: ($) => seq("import", field("module", choice($.identifier, $.text))),
    expression_statement: ($) => $._expression,

    _value: ($) => field("value", $._expression),
    _address: ($) => seq("as", field("address", $.identifier)),
    _defined: ($) => seq(field("name", $.identifier), optional($.indices)),
    _header: ($) =>
      seq(
        optional(seq(field("key", $.identifier), ",")),
        field("item", $.identifier),
        "in",
        field("items", $._expression),
      ),
    parameters: ($) => seq("(", optional(list($.parameter)), ")"),
    parameter: ($) => seq(field("name", $.identifier), optional(seq("=", field("default", $._expression)))),

    _expression: ($) =>
      choice(
        $.identifier,
        $.integer,
        $.real,
        $.text,
        $.boolean,
        $.missing_value,
        $.group,
        $.array,
        $.comprehension,
        $.record,
        $.call,
        $.index,
        $.field_access,
        $.lambda,
        $.if_expression,
        $.unary,
        $.binary,
      ),

    group: ($) => seq("(", $._expression, ")"),
    array: ($) => seq("[", optional(list($._expression)), "]"),
    comprehension: ($) =>
      seq("[", $._value, "for", $._header, optional(seq("if", field("condition", $._expression))), "]"),
    record: ($) => seq("{", optional(list(choice($.identifier, $.pair))), "}"),
    pair: ($) => seq(field("name", choice($._label, $.text)), ":", $._value),
    call: ($) => prec(POSTFIX, seq(field("function", $._expression), $.arguments)),
    arguments: ($) => seq("(", optional(list(choice($._expression, $.named_argument))), ")"),
    named_argument: ($) => seq(field("name", $._label), ":", $._value),
    index: ($) => prec(POSTFIX, seq(field("value", $._expression), $.indices)),
    indices: ($) => seq("[", list(choice($._expression, alias(":", $.whole))), "]"),
    field_access: ($) =>
      prec(POSTFIX, seq(field("value", $._expression), ".", field("name", alias($.identifier, $.label)))),
    // A keyword is read as a name wherever it cannot be a keyword. These could start an expression.
    _label: ($) => alias(choice($.identifier, "if", "fn", "not", "true", "false", "missing"), $.label),

    lambda: ($) => prec.right(CHOICE, seq("fn", $.parameters, "=>", field("body", $._expression))),
    if_expression: ($) =>
      prec.right(
        CHOICE,
        seq(
          "if",
          field("condition", $._expression),
          "then",
          field("consequence", $._expression),
          "else",
          field("alternative", $._expression),
        ),
      ),
    unary: ($) => {
      const form = (operator) => seq(field("operator", operator), field("operand", $._expression));
      return choice(prec.right(NOT, form("not")), prec.right(POWER, form("-")));
    },
    binary: ($) => {
      const form = (operator) =>
        seq(field("left", $._expression), field("operator", operator), field("right", $._expression));
      return choice(
        prec.left(OR, form("or")),
        prec.left(AND, form("and")),
        prec.left(COMPARISON, form(choice("==", "!=", "<", "<=", ">", ">="))),
        prec.left(RANGE, form(choice("..", "..="))),
        prec.left(SUM, form(choice("+", "-"))),
        prec.left(PRODUCT, form(choice("*", "/", "//", "%", "@"))),
        prec.right(POWER, form("^")),
      );
    },

    identifier: () => /[\p{L}\p{Nl}_][\p{L}\p{M}\p{N}_′]*/,
    integer: () => /[0-9]+/,
    real: ($) => choice(/[0-9]*\.[0-9]+([eE][+-]?[0-9]+)?|[0-9]+\.?[eE][+-]?[0-9]+/, $._real_ending_in_dot),
    text: ($) => seq('"', repeat(choice(token.immediate(prec(1, /[^"\\\r\n]+/)), $.escape)), token.immediate('"')),
    escape: () => token.immediate(/\\["\\nrt]/),
    boolean: () => choice("true", "false"),
    missing_value: () => "missing",
    comment: () => /#[^\r\n]*/,
  },
});
