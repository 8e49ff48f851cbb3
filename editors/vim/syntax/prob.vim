" `make editor-words` writes the lists of words.
if exists('b:current_syntax')
  finish
endif

" Of two matches that start together, the later one wins. Any character beyond ASCII counts as part of a name,
" but for the spaces.
let s:letter = '[^\x01-\x2f:-@[-^`{-\x7f\u00a0\u2000-\u200a\u202f\u3000\ufeff]'

function! s:Words(group, words, after) abort
  execute 'syntax match' a:group '/\%(' . join(split(a:words), '\|') . '\)' . s:letter . '\@!' . a:after . '/'
endfunction

" Taking each name whole keeps the other rules from matching inside it.
execute 'syntax match probName /' . s:letter . '\+/'
call s:Words('probKeyword', 'and as condition data else factor fn for if import in let not observe or plate pure require sample then var while', '')
call s:Words('probLiteral', 'false missing true', '')
call s:Words('probConstant', 'inf pi', '')
call s:Words('probDistribution', 'Normal StudentT Cauchy Laplace Logistic Gumbel SkewNormal Flat HalfNormal HalfCauchy HalfStudentT HalfFlat LogNormal Exponential Gamma InverseGamma ChiSquared Weibull Pareto Uniform Beta VonMises Bernoulli Binomial BetaBinomial Poisson NegativeBinomial Geometric Categorical DiscreteUniform OrderedLogistic MvNormal MvStudentT Dirichlet Multinomial LKJCholesky Wishart Truncated Censored Mixture ZeroInflated Ordered Custom CustomDiscrete', '')
call s:Words('probBuiltin', 'abs sqrt exp expm1 log log1p floor ceil round sin cos tanh lgamma logit inv_logit len sum mean sd min max softmax log_sum_exp cumsum cumprod all any equal concat sort zeros ones fill eye diag transpose cholesky solve ode levels keys values keyed is_missing log_prob cdf log_cdf log_sf quantile', '\ze\s*(')
execute 'syntax match probLabel /' . s:letter . '\+\ze\s*:/'
execute 'syntax match probLabel /\.' . s:letter . '\+/'
execute 'syntax match probFunction /\%(\<fn\s\+\)\@20<=' . s:letter . '\+/'

syntax match probOperator "[-+*/%@^~<>=]\|!=\|\.\."
syntax match probNumber "\%(\d\+\%(\.\.\@!\d*\)\=\|\.\d\+\)\%([eE][-+]\=\d\+\)\="
syntax region probText start=/"/ skip=/\\./ end=/"\|$/ contains=probEscape
syntax match probEscape /\\["\\nrt]/ contained
syntax match probComment /#.*/ contains=probTodo,@Spell
syntax keyword probTodo TODO FIXME contained
syntax sync minlines=1

highlight default link probKeyword Keyword
highlight default link probLiteral Constant
highlight default link probConstant Constant
highlight default link probDistribution Type
highlight default link probBuiltin Function
highlight default link probFunction Function
highlight default link probOperator Operator
highlight default link probNumber Number
highlight default link probText String
highlight default link probEscape SpecialChar
highlight default link probComment Comment
highlight default link probTodo Todo

let b:current_syntax = 'prob'
