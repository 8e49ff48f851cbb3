; A later pattern overrides an earlier one. `make editor-words` writes the lists of words.

(identifier) @variable
(label) @property
(parameters (parameter name: (identifier) @variable.parameter))
(import_statement module: (identifier) @module)
(function_definition name: (identifier) @function)
(call function: (identifier) @function.call)

(call
  function: (identifier) @function.builtin
  (#any-of? @function.builtin "abs" "sqrt" "exp" "expm1" "log" "log1p" "floor" "ceil" "round" "sin" "cos" "tanh" "lgamma" "logit" "inv_logit" "len" "sum" "mean" "sd" "min" "max" "softmax" "log_sum_exp" "cumsum" "cumprod" "all" "any" "equal" "concat" "sort" "zeros" "ones" "fill" "eye" "diag" "transpose" "cholesky" "solve" "ode" "levels" "keys" "values" "keyed" "is_missing" "log_prob" "cdf" "log_cdf" "log_sf" "quantile"))

((identifier) @type
  (#any-of? @type "Normal" "StudentT" "Cauchy" "Laplace" "Logistic" "Gumbel" "SkewNormal" "Flat" "HalfNormal" "HalfCauchy" "HalfStudentT" "HalfFlat" "LogNormal" "Exponential" "Gamma" "InverseGamma" "ChiSquared" "Weibull" "Pareto" "Uniform" "Beta" "VonMises" "Bernoulli" "Binomial" "BetaBinomial" "Poisson" "NegativeBinomial" "Geometric" "Categorical" "DiscreteUniform" "OrderedLogistic" "MvNormal" "MvStudentT" "Dirichlet" "Multinomial" "LKJCholesky" "Wishart" "Truncated" "Censored" "Mixture" "ZeroInflated" "Ordered" "Custom" "CustomDiscrete"))

((identifier) @constant.builtin
  (#any-of? @constant.builtin "inf" "pi"))

[(boolean) (missing_value)] @constant.builtin
[(integer) (real)] @number
(text) @string
(escape) @string.escape
(comment) @comment

["~" "=" "+=" "=>" "==" "!=" "<" "<=" ">" ">=" ".." "..=" "+" "-" "*" "/" "//" "%" "@" "^"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" ";" "." (whole)] @punctuation.delimiter

; Keywords
["and" "as" "condition" "data" "else" "factor" "fn" "for" "if" "import" "in" "let" "not" "observe" "or" "plate" "pure" "require" "sample" "then" "var" "while"] @keyword
