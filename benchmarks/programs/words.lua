-- Lengths are in bytes here. Spell counts characters, which is more work.
local NAMES = { "troll", "goblin", "wraith", "dragon", "imp", "basilisk", "golem" }
local byte, find, gmatch, sub, upper = string.byte, string.find, string.gmatch, string.sub, string.upper
local concat, G = table.concat, string.byte("g")

return function()
    local seed, checksum = 1, 0
    for _ = 1, 400 do
        local lines = {}
        for i = 1, 100 do
            seed = (seed * 75 + 74) % 65537
            lines[i] = "the " .. NAMES[seed % 7 + 1] .. " hits the " .. NAMES[seed % 5 + 1]
                .. " for " .. seed .. " damage"
        end
        local score = 0
        for word in gmatch(concat(lines, " "), "[^ ]+") do
            if word == "troll" then
                score = score + 100
            elseif byte(word) == G then
                score = score + #(upper(word) .. "!")
            end
        end
        for i = 1, #lines do
            local line = lines[i]
            if find(line, "dragon hits", 1, true) then score = score + #sub(line, 5, 20) end
            score = score + #line
        end
        checksum = (checksum * 31 + score) % 1000003
    end
    return checksum
end
