;;; prob-mode.el --- Major mode for Prob models  -*- lexical-binding: t; -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: languages

;;; Commentary:

;; Highlighting, indentation, comments and an index for the Prob
;; probabilistic programming language.  `M-x eglot' starts `prob lsp'.

;;; Code:

(defgroup prob nil
  "Editing Prob models."
  :group 'languages)

(defcustom prob-indent-offset 2
  "Columns in one step of indentation."
  :type 'integer
  :safe #'integerp)

;;;; Highlighting

;; `make editor-words' writes these lists.
(defconst prob--keywords
  '("and" "as" "condition" "data" "else" "factor" "fn" "for" "if" "import" "in" "let" "not" "observe" "or" "plate" "pure" "require" "sample" "then" "var" "while"))
(defconst prob--literals
  '("false" "missing" "true"))
(defconst prob--constants
  '("inf" "pi"))
(defconst prob--functions
  '("abs" "sqrt" "exp" "expm1" "log" "log1p" "floor" "ceil" "round" "sin" "cos" "tanh" "lgamma" "logit" "inv_logit" "len" "sum" "mean" "sd" "min" "max" "softmax" "log_sum_exp" "cumsum" "cumprod" "all" "any" "equal" "concat" "sort" "zeros" "ones" "fill" "eye" "diag" "transpose" "cholesky" "solve" "ode" "levels" "keys" "values" "keyed" "is_missing" "log_prob" "cdf" "log_cdf" "log_sf" "quantile"))
(defconst prob--distributions
  '("Normal" "StudentT" "Cauchy" "Laplace" "Logistic" "Gumbel" "SkewNormal" "Flat" "HalfNormal" "HalfCauchy" "HalfStudentT" "HalfFlat" "LogNormal" "Exponential" "Gamma" "InverseGamma" "ChiSquared" "Weibull" "Pareto" "Uniform" "Beta" "VonMises" "Bernoulli" "Binomial" "BetaBinomial" "Poisson" "NegativeBinomial" "Geometric" "Categorical" "DiscreteUniform" "OrderedLogistic" "MvNormal" "MvStudentT" "Dirichlet" "Multinomial" "LKJCholesky" "Wishart" "Truncated" "Censored" "Mixture" "ZeroInflated" "Ordered" "Custom" "CustomDiscrete"))

(defconst prob--name "\\(\\(?:\\sw\\|\\s_\\)+\\)")

(defvar prob-mode-syntax-table
  (let ((table (make-syntax-table)))
    (dolist (operator (string-to-list "+-*/%@^~<>=!&|$'"))
      (modify-syntax-entry operator "." table))
    (modify-syntax-entry ?# "<" table)
    (modify-syntax-entry ?\n ">" table)
    (modify-syntax-entry ?′ "_" table)
    table))

(defconst prob--font-lock-keywords
  ;; Fields and labels come first, since a keyword may name one.
  `((,(concat "\\.\\.\\|\\." prob--name) 1 'default nil t)
    (,(concat "\\_<" prob--name "[ \t]*:") 1 'default)
    (,(regexp-opt prob--keywords 'symbols) . font-lock-keyword-face)
    (,(concat "\\_<fn[ \t]+" prob--name) 1 font-lock-function-name-face)
    (,(concat "\\_<\\(?:sample\\|let\\|var\\)[ \t]+" prob--name) 1 font-lock-variable-name-face)
    (,(regexp-opt (append prob--literals prob--constants) 'symbols) . font-lock-constant-face)
    (,(regexp-opt prob--distributions 'symbols) . font-lock-type-face)
    (,(concat (regexp-opt prob--functions 'symbols) "[ \t]*(") 1 font-lock-builtin-face)))

;;;; Indentation

(defconst prob--joins-next
  (concat "[-+*/%@^<>=~,]\\|\\.\\.\\|\\(?:^\\|[^.]\\)"
          (regexp-opt '("and" "or" "not" "in" "then" "else") 'symbols)))

(defconst prob--joins-last
  (concat "[-+*/%@^<>]\\|[=!]=\\|\\.\\.\\|" (regexp-opt '("and" "or" "then" "else") 'symbols)))

(defun prob--follows (regexp)
  "Whether the code before point ends in a match of REGEXP."
  (save-excursion
    (forward-comment (- (point)))
    (looking-back regexp (max (line-beginning-position) (- (point) 16)))))

(defun prob--block-p (opener)
  "Whether the bracket at OPENER starts a block.
A record's brace stands where a value is awaited, and a block's does not."
  (save-excursion
    (goto-char opener)
    (and (eq (char-after) ?{)
         (or (prob--follows "\\(?:^\\|}\\)[ \t]*else")
             (not (or (prob--follows prob--joins-next)
                      (prob--follows "[[({:;]\\|\\_<\\(?:pure\\|factor\\|observe\\)")))))))

(defun prob--goes-on-p ()
  "Whether this line continues a statement."
  (save-excursion
    (beginning-of-line)
    (forward-comment (buffer-size))
    (cond ((and (looking-at "else[ \t]*\\(?:{\\|if\\_>.*{\\|$\\)") (prob--follows "}")) nil)
          ((and (looking-at "{") (prob--block-p (point))) nil)
          (t (or (looking-at prob--joins-last) (prob--follows prob--joins-next))))))

(defun prob--opener ()
  "The place of the innermost bracket that is open where this line starts."
  (save-excursion (nth 1 (syntax-ppss (line-beginning-position)))))

(defun prob--goto-statement-start ()
  "Move to the first line of this statement."
  (while (let ((opener (prob--opener)))
           (back-to-indentation)
           (cond ((and opener (or (looking-at "}") (not (prob--block-p opener))))
                  (goto-char opener))
                 ((prob--goes-on-p)
                  (forward-comment (- (point)))
                  (not (bobp)))))))

(defun prob--continuation (in-block)
  "How many steps this line takes beyond the start of its statement or item.
IN-BLOCK is nil for an item.  A block's header takes two, to stand
apart from the body."
  (cond ((not (prob--goes-on-p)) 0)
        ((not in-block) (if (prob--follows "[[({,]") 0 1))
        (t (save-excursion
             (prob--goto-statement-start)
             (if (looking-at "\\(?:else[ \t]+\\)?\\(?:if\\|while\\|for\\|plate\\)\\_>") 2 1)))))

(defun prob--indentation ()
  "The column at which `prob fmt' starts this line."
  (save-excursion
    (back-to-indentation)
    (let* ((opener (prob--opener))
           (in-block (or (not opener) (prob--block-p opener)))
           (steps (if (looking-at "\\s)") 0 (1+ (prob--continuation in-block)))))
      (if (not opener)
          (* prob-indent-offset (max 0 (1- steps)))
        (goto-char opener)
        (when in-block
          (prob--goto-statement-start))
        (+ (current-indentation) (* prob-indent-offset steps))))))

(defun prob-indent-line ()
  "Indent this line as `prob fmt' does."
  (interactive)
  (if (> (current-column) (current-indentation))
      (save-excursion (indent-line-to (prob--indentation)))
    (indent-line-to (prob--indentation))))

;;;; The mode

;;;###autoload
(define-derived-mode prob-mode prog-mode "Prob"
  "Major mode for Prob models."
  (setq-local comment-start "# "
              comment-start-skip "#+[ \t]*"
              font-lock-defaults '(prob--font-lock-keywords)
              indent-line-function #'prob-indent-line
              indent-tabs-mode nil
              electric-indent-chars (append "})]" electric-indent-chars)
              imenu-generic-expression
              `(("Functions" ,(concat "^[ \t]*fn[ \t]+" prob--name) 1)
                ("Choices" ,(concat "^[ \t]*sample[ \t]+" prob--name) 1))))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.prob\\'" . prob-mode))

(defvar eglot-server-programs)
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(prob-mode "prob" "lsp")))

(provide 'prob-mode)
;;; prob-mode.el ends here
