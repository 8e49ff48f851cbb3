import json
import re

from support import ROOT, VERSION, InstallCase, files_under


class Places(InstallCase):
    def test_destdir_and_prefix_may_hold_spaces_and_quotes(self) -> None:
        stage = self.home / "Ann's stage"
        prefix = self.home / 'my "tools" & co'
        places = (f"DESTDIR={stage}", f"PREFIX={prefix}")
        self.make("install", *places)
        staged = stage / prefix.relative_to("/")
        self.assertFalse(prefix.exists())
        self.assertEqual(len(files_under(stage)), len(files_under(staged)))
        self.check_fit(staged)
        self.assertNotIn("stage", (staged / "share/man/man1/prob.1").read_text())
        self.assertEqual([path for path in stage.rglob("*") if path.stat().st_mode & 0o066 != 0o044], [])
        self.make("uninstall", *places)
        self.assertEqual(files_under(stage), set())
        self.assertEqual(list(stage.rglob("prob")), [])

    def test_uninstall_leaves_what_it_did_not_install(self) -> None:
        self.make("install", "PREFIX=~/prob/")
        others = {"bin/other", "share/doc/prob/examples/coin.trace"}
        for name in others:
            (self.home / "prob" / name).touch()
        self.make("install", "PREFIX=~/prob")
        self.make("uninstall", "PREFIX=~/prob")
        self.assertEqual(files_under(self.home / "prob"), others)


class Contents(InstallCase):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.make("install")
        cls.share = cls.home / ".local/share"
        cls.environment["PATH"] = f"{cls.home}/.local/bin:{cls.environment['PATH']}"

    def test_program_finds_its_mpi_library(self) -> None:
        fit = ("prob", "run", self.share / "doc/prob/examples/survival.prob", "--seed", "1", "--no-store")
        self.assertEqual(self.succeed("mpirun", "-n", "2", *fit), self.succeed(*fit))

    def test_man_page_has_no_warnings(self) -> None:
        result = self.attempt("groff", "-man", "-ww", "-z", "-Tutf8", self.share / "man/man1/prob.1")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("prob - a probabilistic", self.succeed("lexgrog", self.share / "man/man1/prob.1"))

    def test_man_page_says_all_that_the_help_does(self) -> None:
        page = "".join(self.succeed("man", "prob").split())
        self.assertIn(str(self.share / "doc/prob/docs"), page)
        for command in self.options_by_command():
            text = self.succeed("prob", "help", command).replace("Usage:", "").replace("Options:", "")
            self.assertIn("".join(text.split()), page, command)

    def test_links_in_the_manual_hold(self) -> None:
        links = [
            page.parent / target
            for page in (self.share / "doc/prob").rglob("*.md")
            for target in re.findall(r"\]\(([\w./-]+\.\w+|[a-zA-Z./]+)(?:#[\w-]*)?\)", page.read_text())
        ]
        self.assertTrue(links)
        self.assertEqual([link for link in links if not link.exists()], [])

    def test_editors_know_a_model(self) -> None:
        report = ("-c", "call writefile([b:current_syntax], 'syntax')", "-c", "quit", "a.prob")
        vim = (
            "vim",
            "-Nes",
            "-u",
            "NORC",
            "--cmd",
            f"set packpath+={self.share}/vim/vimfiles",
            "-c",
            "syntax on",
        )
        for command in (vim, ("nvim", "--headless")):
            self.succeed(*command, *report)
            self.assertEqual((self.home / "syntax").read_text(), "prob\n")
            (self.home / "syntax").unlink()
        visit = '(progn (require \'prob-mode) (find-file "a.prob") (princ major-mode))'
        self.assertEqual(
            self.succeed("emacs", "--batch", "-L", self.share / "emacs/site-lisp", "--eval", visit),
            "prob-mode",
        )

    def test_editor_packages_have_the_programs_version(self) -> None:
        editors = ROOT / "editors"
        self.assertIn(f";; Version: {VERSION}\n", (editors / "emacs/prob-mode.el").read_text())
        self.assertEqual(json.loads((editors / "vscode/package.json").read_text())["version"], VERSION)
        grammar = json.loads((editors / "tree-sitter/tree-sitter.json").read_text())
        self.assertEqual(grammar["metadata"]["version"], VERSION)
