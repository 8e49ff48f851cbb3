import json

from support import FAULT, HOVER, ROOT, TOOLS, EditorCase, fenced

KINDS = {
    "probKeyword": "keyword",
    "probLiteral": "constant",
    "probConstant": "constant",
    "probDistribution": "distribution",
    "probBuiltin": "builtin",
    "probFunction": "function",
    "probNumber": "number",
    "probText": "text",
    "probComment": "comment",
}

STYLES = """
function! Style(line, index) abort
  return synIDattr(synID(a:line, byteidx(getline(a:line), a:index) + 1, 1), 'name')
endfunction
let result = map(range(1, line('$')), {_, line -> map(range(strchars(getline(line))), {i -> Style(line, i)})})
"""

ALE = """
function! Await(Condition) abort
  for _ in range(3000)
    if a:Condition()
      return
    endif
    sleep 10m
  endfor
endfunction
ALELint
call Await({-> !empty(ale#engine#GetLoclist(bufnr()))})
let result = ale#engine#GetLoclist(bufnr())
"""

CLIENT = """
lua << END
local function await_count(count)
  assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == count end), "diagnostics")
end
await_count(1)
local fault = vim.diagnostic.get(0)[1]
local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 0, character = 14 } }
local _, hover = next(vim.lsp.buf_request_sync(0, "textDocument/hover", place, 30000))
local marked = vim.fn.getline(fault.lnum + 1):sub(fault.col + 1, fault.end_col)
vim.api.nvim_buf_set_text(0, fault.lnum, fault.col, fault.lnum, fault.end_col, { "1" })
await_count(0)
vim.fn.cursor(1, 15)
vim.cmd("normal K")
assert(vim.wait(30000, function() return #vim.api.nvim_list_wins() == 2 end), "a window from K")
vim.fn.search("(mu", "e")
vim.cmd("normal " .. vim.api.nvim_replace_termcodes("<C-]>", true, false, true))
assert(vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 1, 7 }), "the definition from CTRL-]")
vim.cmd("hide edit editors/new.prob")
local clients = (vim.lsp.get_clients or vim.lsp.get_active_clients)()
vim.g.result = { marked = marked, hover = hover.result.contents.value, servers = #clients }
END
"""


class Cases:
    """Keeps the shared cases from being run by themselves."""

    class Vim(EditorCase):
        command: tuple[str, ...]

        @classmethod
        def setUpClass(cls) -> None:
            super().setUpClass()
            cls.install("vim")
            cls.write(".vimrc", "".join(fenced(ROOT / "editors/vim/README.md", "vim")))

        def evaluate(self, script: str, *files: str) -> object:
            """Gives the `result` that the script sets."""
            ending = "call writefile([json_encode([v:errmsg, get(g:, 'result')])], 'result.json')"
            self.write("result.json", "")
            self.write("script.vim", f"{script}\n{ending}\n")
            self.succeed(*self.command, "-n", "-i", "NONE", "-S", "script.vim", "-c", "qall!", *files)
            error, result = json.loads((self.home / "result.json").read_text())
            self.assertEqual(error, "")
            return result

        def test_file_type(self) -> None:
            found = self.evaluate("let result = [&filetype, &commentstring, &shiftwidth]", "new.prob")
            self.assertEqual(found, ["prob", "# %s", 2])

        def test_highlights(self) -> None:
            self.check_highlights(self.evaluate(STYLES, "sample.prob"), KINDS)

        def test_indents_as_the_formatter_does(self) -> None:
            wanted = self.unindented_models()
            self.evaluate("argdo execute 'normal! gg=G' | write", *map(str, wanted))
            self.check_files(wanted)

        def test_indents_while_typing(self) -> None:
            script = r'execute "normal! ifn f() {\rlet x = 1 +\r2\rpure x\r}" | let result = getline(1, "$")'
            typed = ["fn f() {", "  let x = 1 +", "    2", "  pure x", "}"]
            self.assertEqual(self.evaluate(script, "new.prob"), typed)

    class Neovim(Vim):
        def test_language_server(self) -> None:
            found = self.evaluate(CLIENT, "faulty.prob")
            self.assertEqual((found["marked"], found["servers"]), (FAULT, 1))
            self.assertIn(HOVER, found["hover"])


class Vim(Cases.Vim):
    command = ("vim", "-es", "-N", "-u", ".vimrc")

    def test_language_server_through_ale(self) -> None:
        [fault] = self.evaluate(ALE, "faulty.prob")
        self.assertEqual(fault["lnum"], 2)
        self.assertIn(FAULT, fault["text"])


class SystemNeovim(Cases.Neovim):
    command = ("nvim", "--headless")


class CurrentNeovim(Cases.Neovim):
    command = (str(TOOLS / "nvim"), "--headless")
