" Vim has no language client of its own. This connects ALE's to `prob lsp`.
function! s:Root(buffer) abort
  let repository = ale#path#FindNearestDirectory(a:buffer, '.git')
  return empty(repository) ? expand('#' . a:buffer . ':p:h') : fnamemodify(repository, ':h:h')
endfunction

call ale#linter#Define('prob', {
      \ 'name': 'prob',
      \ 'lsp': 'stdio',
      \ 'executable': 'prob',
      \ 'command': '%e lsp',
      \ 'project_root': function('s:Root'),
      \ })
