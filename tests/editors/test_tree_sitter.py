import json
import random
import re
from xml.etree import ElementTree

from support import ROOT, TOOLS, EditorCase, fenced, models

KINDS = {
    "keyword": "keyword",
    "constant.builtin": "constant",
    "type": "distribution",
    "function.builtin": "builtin",
    "function": "function",
    "number": "number",
    "string": "text",
    "comment": "comment",
}

STYLES = """
vim.treesitter.get_parser():parse()
local styles = {}
for row, line in ipairs(vim.fn.getline(1, "$")) do
  styles[row] = vim.tbl_map(function(column)
    local captures = vim.treesitter.get_captures_at_pos(0, row - 1, column - 1)
    return #captures > 0 and captures[#captures].capture or ""
  end, vim.str_utf_pos(line))
end
io.write(vim.json.encode(styles))
"""

# Source, and its statements with each operation in parentheses.
SHAPES = {
    "a or b and not c == d": ["(a or (b and (not (c == d))))"],
    "a < b..c + d * -e": ["(a < (b .. (c + (d * (- e)))))"],
    "-f(a)[0].x^2": ["(- (f ( a ) [ 0 ] . x ^ 2))"],
    "fn(x) => x or y": ["(fn ( x ) => (x or y))"],
    "[0..5, 1..=4, 2., 2.e3, 0...5]": ["[ (0 .. 5) , (1 ..= 4) , 2. , 2.e3 , (0 .. .5) ]"],
    "let x =\n a +\n\n b # why\n # and\n - c\nf()": ["let x = ((a + b) - c)", "f ( )"],
    "let x = f\n(g)\n[1]\n{y}\n.5": ["let x = f", "( g )", "[ 1 ]", "{ y }", ".5"],
    "f(a\n(b)\n[1])": ["f ( a ( b ) [ 1 ] )"],
    "a\nor b\norder\nelse_\nandμ\nnot c": ["(a or b)", "order", "else_", "andμ", "(not c)"],
    "a\n..b\n!= c": ["((a .. b) != c)"],
    "pure if a\nthen b\nelse c": ["pure (if a then b else c)"],
    "if a\n{\nf\n}\n# why\nelse\n{\n}\n{x}": ["if a { f } else { }", "{ x }"],
    "data a,\nb;; require a,\nb": ["data a , b", "require a , b"],
    "a.else\n{if: 1, data: f(not: 2)}.and\nb": ["a . else", "{ if : 1 , data : f ( not : 2 ) } . and", "b"],
    "\ufefflet μ² = 1\r\n\u00a0+ x\u2032\r\ny\rz": ["let μ² = (1 + x\u2032)", "y", "z"],
}
REFUSED = ["let x = 1 let y = 2", "sample x = D", "f(1", "x\n= 1", "a b", 'let x = "a\nb"', "factor w\nas v"]


def shape(node: ElementTree.Element) -> str:
    pieces = (node.text or "").split()
    for child in node:
        pieces += [shape(child)] * (child.tag != "comment") + (child.tail or "").split()
    text = " ".join(pieces)
    return f"({text})" if node.tag in ("binary", "unary", "lambda", "if_expression") else text


def expression(generator: random.Random, depth: int) -> str:
    """Numeric, with no parentheses, and with line breaks wherever they may go."""
    if not depth:
        return generator.choice(["2", "3", "5", "1.5", "2.", "[2, 7][1]", "abs(3)"])
    left, right = (expression(generator, generator.randrange(depth)) for _ in range(2))
    before, after = generator.choices([" ", " ", "\n", " # why\n"], k=2)
    forms = [f"{left}{before}{operator}{after}{right}" for operator in "+-*/%^"]
    choice = f"if {left} < 3{before}or not true and false{before}then{after}7{before}else{after}{right}"
    return generator.choice([*forms, *forms, f"-{after}{right}", choice])


class TreeSitter(EditorCase):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.install("vim")
        cls.install("tree-sitter")

    def parse_command(self, sources: list[str]) -> list[str]:
        files = [str(self.write(f"sources/{index}.prob", source)) for index, source in enumerate(sources)]
        return [
            "tree-sitter",
            "parse",
            "--lib-path",
            "build/tree-sitter/prob.so",
            "--lang-name",
            "prob",
            *files,
        ]

    def statements(self, sources: list[str]) -> list[list[str]]:
        trees = ElementTree.fromstring(self.succeed(*self.parse_command(sources), "--xml"))
        return [[shape(node) for node in tree if node.tag != "comment"] for tree in trees.iter("source_file")]

    def test_parses_every_valid_program(self) -> None:
        sources = [model.read_text() for model in models()]
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            sources += fenced(page, "prob")
        scripts = [script.read_bytes().decode() for script in ROOT.glob("tests/language/**/*.prob")]
        scripts = [re.sub(r".*# error: .*", "", script) for script in scripts]
        valid = [script for script in scripts if not self.attempt("prob", "fmt", "-", text=script).returncode]
        self.assertGreater(len(valid), 0.9 * len(scripts))
        self.succeed(*self.parse_command(sources + valid), "--quiet")

    def test_shapes(self) -> None:
        for source in SHAPES:
            self.succeed("prob", "fmt", "-", text=source)
        self.assertEqual(dict(zip(SHAPES, self.statements(list(SHAPES)), strict=True)), SHAPES)

    def test_marks_errors(self) -> None:
        for source in REFUSED:
            result = self.attempt(*self.parse_command([source]), "--quiet")
            self.assertRegex(result.stdout, "ERROR|MISSING", source)
            self.assertNotEqual(result.returncode, 0, source)
            self.assertNotEqual(self.attempt("prob", "fmt", "-", text=source).returncode, 0, source)

    def test_groups_as_the_interpreter_does(self) -> None:
        generator = random.Random(1)
        sources = [f"pure {expression(generator, 5)}" for _ in range(200)]
        computed = 0
        for source, [grouped] in zip(sources, self.statements(sources), strict=True):
            value = self.attempt("prob", "eval", source).stdout
            self.assertEqual(self.attempt("prob", "eval", grouped).stdout, value, source)
            computed += bool(value)
        self.assertGreater(computed, 150)

    def test_highlights_in_neovim(self) -> None:
        self.write("styles.lua", STYLES)
        styles = self.succeed(TOOLS / "nvim", "--headless", "-n", "sample.prob", "-S", "styles.lua", "+qall!")
        self.check_highlights(json.loads(styles), KINDS)
