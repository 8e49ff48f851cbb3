autocmd BufNewFile,BufRead *.prob setlocal filetype=prob
