-- The horde, with a spatial hash of linked lists in flat arrays. It prints a checksum and the seconds taken.
local count, warm, frames = tonumber(arg[2]), tonumber(arg[3]), tonumber(arg[4])
local floor, sqrt, min, max, band = math.floor, math.sqrt, math.min, math.max, require("bit").band

-- A cell is wide enough for a monster that has moved since it was filed.
local CELL, BUCKETS = 10, 16384

local seed = 1
local side = floor(sqrt(count)) * 14
local function anywhere()
    seed = seed * 48271 % 2147483647
    return seed % (side * 16) / 16 - side / 2
end

local xs, ys, heads, nexts, shots, hits = {}, {}, {}, {}, {}, 0
for m = 1, count do
    xs[m] = anywhere()
    ys[m] = anywhere()
    nexts[m] = 0
end
for s = 1, count / 10 do
    local x = anywhere()
    shots[s] = { x = x, y = anywhere() }
end

local function bucket(x, y)
    return floor(x / CELL + 1024) + floor(y / CELL + 1024) * 131
end

-- How many monsters are within a distance of a point, and the sum of the ways from them to it.
local function around(x, y, squared)
    local middle, found, push_x, push_y = bucket(x, y), 0, 0, 0
    for row = -131, 131, 131 do
        for key = middle + row - 1, middle + row + 1 do
            local other = heads[band(key, BUCKETS - 1) + 1]
            while other > 0 do
                local away_x, away_y = x - xs[other], y - ys[other]
                if away_x * away_x + away_y * away_y < squared then
                    found, push_x, push_y = found + 1, push_x + away_x, push_y + away_y
                end
                other = nexts[other]
            end
        end
    end
    return found, push_x, push_y
end

local function step(way, push)
    return floor((way * 0.5 + min(max(push * 0.125, -1), 1)) * 64) / 64
end

local function play(tick)
    for key = 1, BUCKETS do
        heads[key] = 0
    end
    for m = 1, count do
        local key = band(bucket(xs[m], ys[m]), BUCKETS - 1) + 1
        nexts[m], heads[key] = heads[key], m
    end
    for m = 1, count do
        local x, y = xs[m], ys[m]
        local _, push_x, push_y = around(x, y, 64)
        local way_x, way_y = tick / 4 - x, 0.25 / 64 - y
        local scale = 1 / sqrt(way_x * way_x + way_y * way_y)
        xs[m], ys[m] = x + step(way_x * scale, push_x), y + step(way_y * scale, push_y)
    end
    for _, shot in ipairs(shots) do
        shot.x = shot.x > 500 and shot.x - 1000 or shot.x + 3
        hits = hits + around(shot.x, shot.y, 36)
    end
end

for tick = 1, warm do
    play(tick)
end
local start = os.clock()
for tick = warm + 1, warm + frames do
    play(tick)
end
local seconds = os.clock() - start

local checksum = 0
for m = 1, count do
    local x, y = math.modf(xs[m] * 32), (math.modf(ys[m] * 32))
    checksum = ((checksum * 31 + x) % 1000003 * 31 + y) % 1000003
end
print(checksum + hits .. " " .. seconds .. " 0")
