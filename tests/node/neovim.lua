-- Works the language server through Neovim's own client, in the game `pond`, and prints what came of each step as JSON.
-- The lines that set the client up are the manual's, which have run by now.

local seen = {}

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), "waited in vain for " .. what)
end

local function open(file)
  vim.cmd.edit("pond/" .. file)
  await("the server", function() return #vim.lsp.get_clients({ bufnr = 0, name = "runewheel" }) > 0 end)
end

-- Puts the cursor at the end of some text.
local function go_to(text)
  vim.cmd("normal! gg")
  assert(vim.fn.search("\\V" .. text, "ce") > 0, "there is no " .. text)
end

local function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000))
  return answer.result
end

local function errors() return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) end

open("scripts/round.spell")
go_to("left -= 1")
vim.api.nvim_set_current_line('/* 😀 */ left -= 1; spawn("flyy", anywhere())')
await("an error", function() return #errors() > 0 end)
seen.error = { errors()[1].message, vim.api.nvim_get_current_line():sub(errors()[1].col + 1, errors()[1].end_col) }
go_to("flyy")
vim.lsp.buf.code_action({ apply = true })
await("the fix", function() return #errors() == 0 end)
vim.lsp.buf.format()
seen.fixed = vim.fn.getline(vim.fn.search("😀"))

vim.api.nvim_set_current_line("if frog.in_")
vim.o.virtualedit = "onemore"
vim.cmd("normal! $l")
seen.completions = vim.tbl_map(function(item) return item.label end, ask("completion"))
vim.api.nvim_set_current_line("left -= 1")

go_to("wait(tick_rate")
seen.hover = ask("hover").contents.value
vim.lsp.inlay_hint.enable()
await("types", function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)
seen.types = vim.tbl_map(function(it) return it.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))

go_to("left = seconds")
vim.lsp.buf.rename("duration")
await("the renaming", function() return vim.fn.search("left = duration", "nw") > 0 end)
go_to("while left")
vim.lsp.buf.rename("remaining")
await("the renaming", function() return vim.fn.search("remaining = duration", "nw") > 0 end)
go_to('spawn("frog')
vim.lsp.buf.definition()
await("the breed", function() return vim.fn.expand("%:t") == "things.toml" end)
seen.definition = vim.api.nvim_get_current_line()
vim.cmd("silent wall")

open("breeds/things.toml")
go_to("Swimmer = { speed")
seen.origin = ask("hover").contents.value
io.write(vim.json.encode(seen))
