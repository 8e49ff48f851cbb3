#include "support.h"

#include <string.h>

static uint32_t slot_of(const Parsed *parsed, NodeKind kind, size_t index) {
    return find_node(parsed, kind, index)->binding.slot;
}

Test(names, both_arms_share_a_slot) {
    Parsed parsed = parse_valid("if a { let x = 1 } else if b { f() } else { sample x ~ D }\npure x");
    cr_expect_eq(slot_of(&parsed, NODE_LET, 0), slot_of(&parsed, NODE_SAMPLE, 0));
    cr_expect_eq(find_name(&parsed, "x", 0)->binding.slot, slot_of(&parsed, NODE_LET, 0));
    cr_expect_eq(parsed.program.main->slot_count, 1);
    parsed_free(&parsed);
}

Test(names, one_arm_may_define_a_family_and_the_other_an_array) {
    Parsed parsed = parse_valid("if a { let x = xs } else { for i in xs { sample x[i] ~ D } }\npure x");
    cr_expect_eq(slot_of(&parsed, NODE_LET, 0), slot_of(&parsed, NODE_SAMPLE, 0));
    cr_expect_eq(find_name(&parsed, "x", 0)->binding.kind, BINDING_FAMILY);
    parsed_free(&parsed);
}

Test(names, a_loop_has_its_own_locals_but_not_its_own_families) {
    Parsed parsed =
        parse_valid("let x = 1\nfor k, i in xs { let x = s[i - 1]; sample s[i] ~ f(s, x) }\npure [x, s]");
    const Loop *loop = &find_node(&parsed, NODE_FOR, 0)->loop;
    cr_assert_eq(loop->local_count, 1);
    cr_expect_eq(loop->local_slots[0], slot_of(&parsed, NODE_LET, 1));
    cr_expect_eq(find_name(&parsed, "x", 0)->binding.slot, slot_of(&parsed, NODE_LET, 1));
    cr_expect_eq(find_name(&parsed, "x", 1)->binding.slot, slot_of(&parsed, NODE_LET, 0));
    cr_expect_eq(find_name(&parsed, "i", 0)->binding.slot, loop->item_slot);
    for (size_t index = 0; index < 3; index++) {
        Binding family = find_name(&parsed, "s", index)->binding;
        cr_expect(family.kind == BINDING_FAMILY && family.slot == slot_of(&parsed, NODE_SAMPLE, 0));
    }
    cr_expect_eq(parsed.program.main->slot_count, 5);
    parsed_free(&parsed);
}

Test(names, built_in_names_are_not_reserved) {
    static const struct {
        const char *text;
        BindingKind callee;
    } cases[] = {
        {"let mean = mean(xs)", BINDING_GLOBAL},
        {"sample mean ~ D; pure mean(xs)", BINDING_GLOBAL},
        {"data mean; pure mean(xs)", BINDING_GLOBAL},
        {"let mean[0] = mean(xs)", BINDING_GLOBAL},
        {"let mean = a / 2; pure mean(xs)", BINDING_GLOBAL},
        {"let mean = fn(x) => x; pure mean(xs)", BINDING_LOCAL},
        {"pure mean(xs); fn mean(x) {}", BINDING_FUNCTION},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Parsed parsed = parse_valid(cases[index].text);
        cr_expect_eq(find_name(&parsed, "mean", 0)->binding.kind, cases[index].callee, "%s",
                     cases[index].text);
        parsed_free(&parsed);
    }
}

Test(names, captures_pass_through_calls_and_nesting) {
    Parsed parsed = parse_valid("fn even(n) { pure fn() => odd(n) }\nlet x = 1\n"
                                "fn odd(n) { pure even(n + x) }\npure even(3)");
    Binding outer = find_name(&parsed, "even", 1)->binding;
    cr_assert_eq(outer.function->capture_count, 1);
    cr_expect_eq(outer.captures[0], slot_of(&parsed, NODE_LET, 0));
    Binding lambda = find_node(&parsed, NODE_LAMBDA, 0)->binding;
    cr_assert_eq(lambda.function->capture_count, 2);
    cr_expect(lambda.captures[0] == 0 && lambda.captures[1] == outer.function->capture_slots[0]);
    Binding inner = find_name(&parsed, "odd", 0)->binding;
    cr_assert_eq(inner.function->capture_count, 1);
    cr_expect_eq(inner.captures[0], lambda.function->capture_slots[1]);
    cr_expect_eq(find_name(&parsed, "x", 0)->binding.slot, inner.function->capture_slots[0]);
    parsed_free(&parsed);
}

Test(names, a_function_statement_copies_variables) {
    Parsed parsed = parse_valid("var v = 1\nfn h() { pure fn() => v + v }\nv = 2\npure [h, fn() => v]");
    const Declaration *declaration = &find_node(&parsed, NODE_FUNCTION, 0)->declaration;
    uint32_t variable = slot_of(&parsed, NODE_VAR, 0);
    cr_assert_eq(declaration->copy_count, 1);
    cr_expect(declaration->copy_from[0] == variable && declaration->copy_to[0] != variable);
    cr_expect_eq(find_name(&parsed, "h", 0)->binding.captures[0], declaration->copy_to[0]);
    cr_expect_eq(find_node(&parsed, NODE_LAMBDA, 1)->binding.captures[0], variable);
    parsed_free(&parsed);
}

Test(names, rules_are_checked) {
    static const Refusal refusals[] = {
        {"sample x ~ Nromal(0, 1)", "1:12", "unknown name `Nromal`", "`Normal`"},
        {"let sigma = 1; pure sigam", "1:21", "unknown name", "`sigma`"},
        {"fn h() { pure x }\nlet x = 1", "1:15", "unknown name `x`", "move"},
        {"let x = x", "1:9", "unknown name", "its own definition"},
        {"for i in xs { let x = 1 }\npure x", "2:6", "unknown name", "inside a loop"},
        {"pure [[i for i in xs], i]", "1:24", "unknown name `i`", ""},
        {"if a { let x = 1 } else { pure x }", "1:32", "unknown name", "another arm"},
        {"let x = 1\nsample x ~ D", "2:1", "defined twice", "var"},
        {"if a { let x = 1 }\nif b { let x = 2 }", "2:8", "defined twice", ""},
        {"if a { let x = 1 } else { let x = 2; let x = 3 }", "1:38", "defined twice", ""},
        {"if a { let x = 1 } else { var x = 2 }", "1:27", "defined twice", "both arms"},
        {"let h = 1\nfn h() {}", "2:1", "defined twice", ""},
        {"fn h(x) { let x = 1 }", "1:11", "defined twice", ""},
        {"data x\nfor i in xs { sample x[i] ~ D }", "2:15", "defined twice", "family"},
        {"if a { sample x[0] ~ D } else { let x = xs }\nlet x[1] = 1", "2:1", "defined twice", "family"},
        {"for x in xs { sample x[0] ~ D }", "1:15", "defined twice", "family"},
        {"let x = 1\nx = 2", "2:1", "not a variable", "`var`"},
        {"mean = 2", "1:1", "built in", "`let`"},
        {"var x = 1\nfn h() { x = 2 }", "2:10", "outside this function", "`pure`"},
        {"var x = 1\nplate i in xs { for j in xs { x += 1 } }", "2:31", "outside this plate", "`for`"},
        {"plate i in xs { if i { pure 1 } }", "1:24", "`pure`", "`for`"},
        {"if a { data x }", "1:13", "top level", ""},
        {"fn h() { data x, y }", "1:15", "top level", ""},
        {"h()\nlet x = 1\nfn h() { pure x }", "1:1", "before `x`", "move"},
        {"sample x[0] ~ D\nh()\nfn h() { pure x }", "2:1", "before `x`", "move"},
    };
    expect_refusals(refusals, COUNT_OF(refusals), NULL);
}

Test(names, a_plate_may_change_its_own_variables) {
    Parsed parsed = parse_valid("plate i in xs { var t = 0; for j in xs { t += j }; fn h() { pure t } }");
    cr_expect_eq(slot_of(&parsed, NODE_ASSIGN, 0), slot_of(&parsed, NODE_VAR, 0));
    cr_expect_not(find_node(&parsed, NODE_PLATE, 0)->returns);
    parsed_free(&parsed);
}

Test(names, a_repeat_shows_both_places) {
    Parsed parsed = parse_with("f()\nlet x = 1\nlet x = 2", NULL);
    cr_assert(!parsed.succeeded && parsed.error.note);
    cr_expect(span_position(parsed.error.related).line == 2 && span_position(parsed.error.span).line == 3);
    parsed_free(&parsed);
}

static void append_site(Buffer *text, const Node *node) {
    if (node->kind == NODE_CALL && node->call.scope)
        buffer_format(text, "%s%s ", node->call.scope->bytes, node->call.definition ? "[]" : "");
    else if (node->kind == NODE_OBSERVE || node->kind == NODE_FACTOR || node->kind == NODE_CONDITION)
        buffer_format(text, "%s%s ", node->name->bytes, node->named ? "!" : "");
}

Test(names, of_sites_and_calls) {
    static const char *const cases[][2] = {
        {"observe a ~ D; observe a.y[0] ~ D; observe a[0].z ~ D; observe b[\"long name\"] ~ D", "a y z b "},
        {"observe 1 ~ D; observe f(a) ~ D as o; observe a ~ D as p; observe f(a)[0] ~ D",
         "obs1! o! p! obs2! "},
        {"factor a; condition a; fn k() { factor b }; factor c as w", "factor1! condition1! factor2! w! "},
        {"let x = h(); let y[h()] = h(); let z = [h() for i in xs if h()]", "x h y[] z h_2 "},
        {"if a { let x = h() } else { let x = if h() then h() else 1 }", "x h x "},
        {"let x = f(h()); var y = h(); fn k() { h() }; h()()", "h h_2 h h_3 call "},
        {"pure [h(h()) for i in h()]", "h_2 h h_3 "},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Buffer text = {};
        buffer_format(&text, "fn h() {}\n%s", cases[index][0]);
        Parsed parsed = parse_valid(text.bytes);
        buffer_truncate(&text, 0);
        for (size_t place = 0; place < parsed.program.nodes.count; place++)
            append_site(&text, parsed.program.nodes.items[place]);
        cr_expect(!strcmp(text.bytes, cases[index][1]), "%s gave %s", cases[index][0], text.bytes);
        buffer_free(&text);
        parsed_free(&parsed);
    }
}

Test(names, direct_expressions_and_returning_statements) {
    Parsed parsed = parse_valid("fn h() { pure 1 }\nlet x = [f(a + 1).y, fn() => h()]\nlet y = [f(h())]\n"
                                "let z = [a or b]\nfor i in xs { if a { pure 1 } }");
    cr_expect(find_node(&parsed, NODE_ARRAY, 0)->direct);
    cr_expect_not(find_node(&parsed, NODE_ARRAY, 1)->direct || find_node(&parsed, NODE_ARRAY, 2)->direct);
    cr_expect(find_node(&parsed, NODE_FOR, 0)->returns);
    cr_expect_not(find_node(&parsed, NODE_FUNCTION, 0)->returns || find_node(&parsed, NODE_LET, 0)->returns);
    parsed_free(&parsed);
}

Test(names, inputs_are_listed_in_order) {
    Parsed parsed = parse_valid("data y, x\nf()\ndata n = x");
    cr_assert_eq(parsed.program.inputs.count, 3);
    for (size_t index = 0; index < 3; index++)
        cr_expect_eq(parsed.program.inputs.items[index]->name->bytes[0], "yxn"[index]);
    parsed_free(&parsed);
}
