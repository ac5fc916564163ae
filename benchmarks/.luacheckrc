-- What luacheck must know of the hosts that run the Lua here.
std = "max+love"
exclude_files = { "**/target/**" }

-- The natives that `peer` gives the programs, and a function of Luau's.
files["**/programs"].read_globals = {
    "add_x", "add_y", "get_agility", "get_health", "get_wisdom", "set_health", "table.create",
}
