-- Attaches Neovim's client to `prob lsp`, with one server for each project.
if vim.g.prob_lsp == false or vim.g.prob_lsp == 0 or vim.fn.executable("prob") == 0 or vim.bo.buftype ~= "" then
  return
end

-- A rename looks under the root for the files that import this one.
local folder = vim.fn.expand("%:p:h")
local repository = vim.fn.finddir(".git", vim.fn.escape(folder, " ,;") .. ";")
local root = repository == "" and folder or vim.fn.fnamemodify(repository, ":p:h:h")
local config = { name = "prob", cmd = { "prob", "lsp" }, root_dir = root }

-- Later versions map the key themselves.
if vim.fn.has("nvim-0.10") == 0 then
  vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = true })
end

if vim.lsp.start then
  vim.lsp.start(config)
  return
end

-- Neovim 0.7 leaves these steps to the caller.
local clients = vim.g.prob_clients or {}
if not (clients[root] and vim.lsp.get_client_by_id(clients[root])) then
  clients[root] = vim.lsp.start_client(config)
  vim.g.prob_clients = clients
end
vim.lsp.buf_attach_client(0, clients[root])
vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
vim.bo.tagfunc = "v:lua.vim.lsp.tagfunc"
