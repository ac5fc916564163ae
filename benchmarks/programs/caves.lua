local SIZE, seed = 80, 1
local max, min = math.max, math.min

local function roll(sides)
    seed = (seed * 75 + 74) % 65537
    return seed % sides
end

local function walls_near(grid, x, y)
    local walls = 0
    for row = max(y - 1, 1), min(y + 1, SIZE) do
        for column = max(x - 1, 1), min(x + 1, SIZE) do
            if grid[row][column] then walls = walls + 1 end
        end
    end
    return walls
end

return function()
    local checksum = 0
    for _ = 1, 10 do
        local grid = {}
        for y = 1, SIZE do
            local row = {}
            for x = 1, SIZE do row[x] = roll(100) < 48 end
            grid[y] = row
        end
        for _ = 1, 5 do
            local next = {}
            for y = 1, SIZE do
                local row = {}
                for x = 1, SIZE do row[x] = walls_near(grid, x, y) >= 5 end
                next[y] = row
            end
            grid = next
        end
        for _, row in ipairs(grid) do
            local walls = 0
            for x = 1, SIZE do
                if row[x] then walls = walls + 1 end
            end
            checksum = (checksum * 31 + walls) % 1000003
        end
    end
    return checksum
end
