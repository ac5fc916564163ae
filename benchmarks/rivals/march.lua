-- `march`, with each monster a table and a coroutine. It prints a checksum and the seconds taken.
local count, ticks = tonumber(arg[2]), tonumber(arg[4])
local yield = coroutine.yield

local function march(monster)
    local dir = monster.x % 2 == 0 and 1 or -1
    while true do
        for _ = 1, 11 do
            monster.x = monster.x + dir
            yield()
        end
        dir = -dir
        monster.y = monster.y + 1
    end
end

local monsters, scripts = {}, {}
for m = 0, count - 1 do
    monsters[m + 1] = { x = 20 + m % 100, y = math.floor(m / 100) }
    scripts[m + 1] = coroutine.wrap(march)
end

local start = os.clock()
for m = 1, count do
    scripts[m](monsters[m])
end
for _ = 2, ticks do
    for m = 1, count do
        scripts[m]()
    end
end
local seconds = os.clock() - start

local checksum = 0
for _, monster in ipairs(monsters) do
    checksum = ((checksum * 31 + monster.x) % 1000003 * 31 + monster.y) % 1000003
end
print(checksum .. " " .. seconds .. " 0")
