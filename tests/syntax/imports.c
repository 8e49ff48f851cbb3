#include "support.h"

#include "syntax/resolver.h"

#include <string.h>

static const char *const FILES[] = {
    "dir/lib.prob",
    "import \"sub/inner.prob\"\nlet k = inner\nfn h() { pure k }",
    "dir/sub/inner.prob",
    "\xEF\xBB\xBFlet inner = 1",
    "dir/other.prob",
    "fn h() {}",
    "dir/effect.prob",
    "let k = 1\nsample x ~ D",
    "dir/peek.prob",
    "let k = secret",
    "dir/loop.prob",
    "\nimport \"./sub/../model.prob\"",
    NULL,
};

Test(imports, bring_in_top_level_names_once) {
    Parsed parsed = parse_with("import \"lib.prob\"\nimport \"./sub/inner.prob\"\npure [h, k, inner]", FILES);
    cr_assert(parsed.succeeded, "%s", parsed.error.message);
    cr_assert_eq(parsed.program.sources.count, 3);
    cr_expect(!strcmp(parsed.program.sources.items[2]->name, "dir/sub/inner.prob"));
    cr_expect(find_node(&parsed, NODE_IMPORT, 0)->count == 3 &&
              find_node(&parsed, NODE_IMPORT, 1)->count == 0);
    cr_expect_eq(find_name(&parsed, "h", 0)->binding.captures[0], find_name(&parsed, "k", 0)->binding.slot);
    cr_expect_eq(find_name(&parsed, "inner", 0)->binding.slot, find_name(&parsed, "inner", 1)->binding.slot);
    parsed_free(&parsed);
}

Test(imports, own_definitions_come_first) {
    Parsed parsed = parse_with("import \"lib.prob\"\nlet k = 2\npure [h, k]\nfn h() {}", FILES);
    cr_assert(parsed.succeeded, "%s", parsed.error.message);
    cr_expect_eq(find_name(&parsed, "h", 0)->binding.function->span.source, parsed.program.sources.items[0]);
    cr_expect_eq(find_name(&parsed, "k", 0)->binding.slot, find_node(&parsed, NODE_LET, 0)->binding.slot);
    cr_expect_eq(find_name(&parsed, "k", 1)->binding.kind, BINDING_LOCAL);
    cr_expect_eq(parsed.program.main->slot_count, 3);
    parsed_free(&parsed);
}

Test(imports, rules_are_checked) {
    static const Refusal refusals[] = {
        {"import splines", "1:1", "no standard module `splines`", "`gp`, "},
        {"f()\nimport \"absent.prob\"", "2:1", "dir/absent.prob", ""},
        {"import \"effect.prob\"", "2:1", "only `fn`, `let` and `import`", ""},
        {"let secret = 1\nimport \"peek.prob\"", "1:9", "unknown name `secret`", ""},
        {"import \"lib.prob\"\npure inner", "2:6", "unknown name `inner`", ""},
        {"import \"loop.prob\"", "2:1", "cycle", ""},
        {"if a { import gp }", "1:8", "top level", ""},
        {"import \"lib.prob\"\nimport \"other.prob\"\nh()", "3:1", "dir/lib.prob and dir/other.prob", ""},
    };
    expect_refusals(refusals, COUNT_OF(refusals), FILES);
}

Test(imports, read_files_by_default) {
    static const Refusal refusal = {"import \"absent.prob\"", "1:1", "cannot open dir/absent.prob", ""};
    expect_refusals(&refusal, 1, NULL);
}
