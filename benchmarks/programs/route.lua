-- Lua has no tuples, so a cell's key is one number.
local SIZE = 100
local STEPS = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }

local function push(heap, visit)
    local at = #heap + 1
    while at > 1 do
        local parent = at // 2
        if heap[parent].cost <= visit.cost then break end
        heap[at] = heap[parent]
        at = parent
    end
    heap[at] = visit
end

local function pop(heap)
    local count = #heap - 1
    if count < 0 then return nil end
    local top, last = heap[1], heap[count + 1]
    heap[count + 1] = nil
    if count == 0 then return last end
    local at = 1
    while true do
        local child = at * 2
        if child > count then break end
        if child < count and heap[child + 1].cost < heap[child].cost then child = child + 1 end
        if last.cost <= heap[child].cost then break end
        heap[at] = heap[child]
        at = child
    end
    heap[at] = last
    return top
end

return function()
    local checksum = 0
    for round = 0, 9 do
        local best, heap, sum = { [round * SIZE + round] = 0 }, { { cost = 0, x = round, y = round } }, 0
        for visit in pop, heap do
            if visit.cost <= best[visit.y * SIZE + visit.x] then
                sum = sum + visit.cost
                for i = 1, #STEPS do
                    local step = STEPS[i]
                    local x, y = visit.x + step[1], visit.y + step[2]
                    if x >= 0 and y >= 0 and x < SIZE and y < SIZE then
                        local cost, key = visit.cost + 1 + (x * x * 7 + y * 13 + x * y) % 9, y * SIZE + x
                        if cost < (best[key] or 1000000) then
                            best[key] = cost
                            push(heap, { cost = cost, x = x, y = y })
                        end
                    end
                end
            end
        end
        checksum = (checksum * 31 + sum) % 1000003
    end
    return checksum
end
