-- A move is several results, since a table for each would be far slower.
local min, sort = math.min, table.sort
local seed = 1

local function roll(sides)
    seed = (seed * 75 + 74) % 65537
    return seed % sides
end

local Fighter = {}
Fighter.__index = Fighter

function Fighter:choose()
    if self.health < 30 then return "heal", 10 + roll(20) end
    local choice = roll(4)
    if choice == 0 then return "drain", 5 + roll(10), 2 end
    if choice == 1 then return "haste" end
    return "strike", 5 + roll(25)
end

function Fighter:heal(points)
    self.health = min(self.health + points, 100)
end

function Fighter:hurt(points)
    self.health = self.health - points
    if self.health <= 0 then self.health, self.falls = 100, self.falls + 1 end
end

local function is_slower(a, b)
    if a.speed ~= b.speed then return a.speed < b.speed end
    return a.id < b.id
end

return function()
    local fighters = {}
    for id = 1, 40 do fighters[id] = setmetatable({ id = id, speed = roll(50), health = 100, falls = 0 }, Fighter) end
    for round = 0, 7999 do
        if round % 4 == 0 then sort(fighters, is_slower) end
        for i = 1, #fighters do
            local fighter, target = fighters[i], fighters[roll(#fighters) + 1]
            local move, points, share = fighter:choose()
            if move == "strike" then
                target:hurt(points)
            elseif move == "heal" then
                fighter:heal(points)
            elseif move == "drain" then
                target:hurt(points)
                fighter:heal(points // share)
            else
                fighter.speed = (fighter.speed + 7) % 50
            end
        end
    end
    local checksum = 0
    for _, fighter in ipairs(fighters) do checksum = (checksum * 31 + fighter.health + fighter.falls) % 1000003 end
    return checksum
end
