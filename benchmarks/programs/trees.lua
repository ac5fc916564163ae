-- A node is an array and a leaf is empty, which is the quickest way to build them.
local function grow(depth)
    if depth == 0 then return {} end
    return { grow(depth - 1), grow(depth - 1) }
end

local function count(node)
    local nodes, left, right = 1, node[1], node[2]
    if left then nodes = nodes + count(left) end
    if right then nodes = nodes + count(right) end
    return nodes
end

return function()
    local old = grow(15)
    local checksum = 0
    for round = 0, 399 do
        checksum = (checksum * 31 + count(grow(6 + round % 7))) % 1000003
    end
    return checksum + count(old)
end
