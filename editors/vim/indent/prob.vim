" Indents as `prob fmt` does: one step inside a bracket, and one for a statement that goes on.
if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal indentexpr=ProbIndent(v:lnum) indentkeys=0{,0},0),0],!^F,o,O,0=then\ ,0=else\ ,0=and\ ,0=or\ 
let b:undo_indent = 'setlocal indentexpr< indentkeys<'

if exists('*ProbIndent')
  finish
endif

let s:joins_next = '\%([-+*/%@^<>=~,]\|\.\.\|\%(\%(^\|[^.]\)\.\)\@2<!\<\%(and\|or\|not\|in\|then\|else\)\)$'
let s:joins_last = '^\%([-+*/%@^<>]\|[=!]=\|\.\.\|\%(and\|or\|then\|else\)\>\)'
let s:header = '^\%(else\s\+\)\=\%(if\|while\|for\|plate\)\>'
let s:statement = '^\%(data\|sample\|observe\|factor\|condition\|let\|var\|plate\|while\|pure\|require\|import\)\s\+[^ :]'

" The line without its comment, its outer blanks and the contents of its texts.
function! s:Code(line) abort
  return trim(substitute(getline(a:line), '\("\)\%([^"\\]\|\\.\)*"\=\|#.*', '\1', 'g'))
endfunction

" The nearest line that has code, from `line` on in the direction `step`; 0 if there is none.
function! s:CodeLine(line, step) abort
  let line = a:line
  while line >= 1 && line <= line('$') && getline(line) =~# '^\s*\%(#\|$\)'
    let line += a:step
  endwhile
  return line > line('$') ? 0 : line
endfunction

" The innermost bracket that is open where `line` starts, as its line and the code up to it.
function! s:Opener(line) abort
  let depth = 0
  let line = a:line - 1
  while line >= 1
    let code = s:Code(line)
    let pieces = split(code, '[][(){}]\zs')
    for index in range(len(pieces) - 1, 0, -1)
      let depth += (pieces[index] =~# '[])}]$') - (pieces[index] =~# '[[({]$')
      if depth < 0
        return [line, join(pieces[: index], '')]
      endif
    endfor
    " No bracket is open at a statement in the margin, so the search need not go on to the top.
    if depth == 0 && getline(line) =~# s:statement
      break
    endif
    let line -= 1
  endwhile
  return [0, '']
endfunction

" A record's brace stands where a value is awaited, and a block's does not.
function! s:IsBlock(opener) abort
  let before = trim(a:opener[: -2])
  return a:opener =~# '{$' && (before =~# '\%(^\|}\s*\)else$' ||
        \ before !~# s:joins_next && before !~# '\%([[({:;]\|\<\%(pure\|factor\|observe\)\)$')
endfunction

function! s:GoesOn(line) abort
  let code = s:Code(s:CodeLine(a:line, 1))
  let before = s:Code(s:CodeLine(a:line - 1, -1))
  if code =~# '^else\s*\%({\|if\>.*{\|$\)' && before =~# '}$' || code ==# '{' && before ==# 'else'
    return 0
  endif
  return before =~# s:joins_next || code =~# s:joins_last
endfunction

" The first line of the statement that `line` is part of.
function! s:StatementStart(line) abort
  let line = a:line
  while 1
    let [outer, opener] = s:Opener(line)
    if outer && (!s:IsBlock(opener) || s:Code(line) =~# '^}')
      let line = outer
    elseif s:GoesOn(line) && s:CodeLine(line - 1, -1)
      let line = s:CodeLine(line - 1, -1)
    else
      return line
    endif
  endwhile
endfunction

" How many steps `line` takes beyond the start of its statement or item. A block's header takes two, to stand
" apart from the body.
function! s:Continuation(line, in_block) abort
  if !a:in_block
    return s:Code(s:CodeLine(a:line - 1, -1)) !~# '[[({,]$' && s:GoesOn(a:line)
  endif
  return s:GoesOn(a:line) ? 1 + (s:Code(s:StatementStart(a:line)) =~# s:header) : 0
endfunction

" Whether `code` ends in a comma, and its brackets pair up.
function! s:IsWholeItem(code) abort
  let shorter = substitute(a:code, '[[({][^][(){}]*[])}]', '', 'g')
  return shorter ==# a:code ? a:code =~# '^[^][(){}]*,$' : s:IsWholeItem(shorter)
endfunction

function! ProbIndent(line) abort
  " Within a long list of data, this saves a search for its start.
  if s:Code(a:line - 2) =~# ',$' && s:IsWholeItem(s:Code(a:line - 1)) && s:Code(a:line) !~# '^[])}]'
    return indent(a:line - 1)
  endif
  let [outer, opener] = s:Opener(a:line)
  let in_block = !outer || s:IsBlock(opener)
  let base = outer ? indent(in_block ? s:StatementStart(outer) : outer) : -shiftwidth()
  if s:Code(a:line) =~# '^[])}]'
    return max([base, 0])
  endif
  return base + shiftwidth() * (1 + s:Continuation(a:line, in_block))
endfunction
