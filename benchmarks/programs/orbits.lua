local sqrt, floor = math.sqrt, math.floor

local function advance(bodies, dt)
    local count = #bodies
    for i = 1, count do
        local a = bodies[i]
        local x, y, mass, vx, vy = a.x, a.y, a.mass, a.vx, a.vy
        for j = i + 1, count do
            local b = bodies[j]
            local dx, dy = x - b.x, y - b.y
            local squared = dx * dx + dy * dy + 0.25
            local pull = dt / (squared * sqrt(squared))
            local theirs, ours = b.mass * pull, mass * pull
            vx = vx - dx * theirs
            vy = vy - dy * theirs
            b.vx = b.vx + dx * ours
            b.vy = b.vy + dy * ours
        end
        a.vx = vx
        a.vy = vy
        a.x = x + vx * dt
        a.y = y + vy * dt
    end
end

return function()
    local bodies = {}
    for i = 0, 11 do
        local x, y = i % 4 * 2.0 - 3.0, i % 3 * 2.0 - 2.0
        bodies[i + 1] = { x = x, y = y, vx = y * 0.125, vy = x * -0.125, mass = (i + 1) * 0.25 }
    end
    for _ = 1, 25000 do advance(bodies, 0.001) end
    local sum = 0.0
    for _, body in ipairs(bodies) do sum = sum + (body.x * body.x + body.y * body.y) end
    return floor(sum * 1000.0)
end
