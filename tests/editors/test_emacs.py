import json

from support import FAULT, HOVER, ROOT, EditorCase, fenced

KINDS = {
    "font-lock-keyword-face": "keyword",
    "font-lock-constant-face": "constant",
    "font-lock-type-face": "distribution",
    "font-lock-builtin-face": "builtin",
    "font-lock-function-name-face": "function",
    "font-lock-string-face": "text",
    "font-lock-comment-face": "comment",
    "font-lock-comment-delimiter-face": "comment",
}

STYLES = """
(font-lock-ensure)
(vconcat (mapcar (lambda (line)
                   (vconcat (mapcar (lambda (index) (format "%s" (get-text-property index 'face line)))
                                    (number-sequence 0 (1- (length line))))))
                 (split-string (buffer-string) "\n" t)))
"""

# Batch mode has no command loop and no idle time, so the hook and the check are run here.
CLIENT = """
(run-hooks 'post-command-hook)
(with-timeout (30 (error "No diagnostic"))
  (while (not (and (eglot-current-server) (flymake-diagnostics)))
    (accept-process-output nil 0.1)
    (flymake-start)))
(let ((fault (car (flymake-diagnostics))) hover)
  (search-forward "Norm")
  (eglot-hover-eldoc-function (lambda (text &rest _) (setq hover text)))
  (with-timeout (30 (error "No hover"))
    (while (not hover) (accept-process-output nil 0.1)))
  (vector (line-number-at-pos (flymake-diagnostic-beg fault)) (flymake-diagnostic-text fault) hover))
"""


class Emacs(EditorCase):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.install("emacs")

    def evaluate(self, file: str, forms: str, init: str = "") -> object:
        visit = f'(package-initialize) {init} (find-file "{file}")'
        program = f"(progn {visit} (require 'json) (princ (json-encode (progn {forms}))))"
        return json.loads(self.succeed("emacs", "--batch", "--eval", program))

    def test_compiles_without_warnings(self) -> None:
        strict = "(setq byte-compile-error-on-warn t)"
        self.succeed(
            "emacs", "--batch", "--eval", strict, "-f", "batch-byte-compile", "editors/emacs/prob-mode.el"
        )

    def test_mode_and_comments(self) -> None:
        forms = '(insert "pure 1") (comment-line 1) (vector major-mode (buffer-string))'
        self.assertEqual(self.evaluate("new.prob", forms), ["prob-mode", "# pure 1"])

    def test_highlights(self) -> None:
        self.check_highlights(self.evaluate("sample.prob", STYLES), KINDS)

    def test_index(self) -> None:
        index = self.evaluate(
            "sample.prob", "(require 'imenu) (let (imenu-use-markers) (funcall imenu-create-index-function))"
        )
        self.assertEqual(
            {kind: list(names) for kind, names in index.items()}, {"Functions": ["spread"], "Choices": ["μ"]}
        )

    def test_indents_as_the_formatter_does(self) -> None:
        wanted = self.unindented_models()
        each = "(find-file file) (indent-region (point-min) (point-max)) (save-buffer)"
        self.evaluate("new.prob", f'(dolist (file (directory-files "indent" t "prob$")) {each})')
        self.check_files(wanted)

    def test_language_server(self) -> None:
        [init] = fenced(ROOT / "editors/emacs/README.md", "elisp")
        line, message, hover = self.evaluate("faulty.prob", CLIENT, init)
        self.assertEqual(line, 2)
        self.assertIn(FAULT, message)
        self.assertIn(HOVER, hover)
