-- Cells count from 1, which keeps them all in the array part of their tables.
local zeros = table.create or function(count, zero)
    local list = {}
    for i = 1, count do list[i] = zero end
    return list
end

return function()
    local wall, dist, queue = zeros(65536, 0), zeros(65536, 0), zeros(65536, 0)
    local seed = 1
    for i = 1, 65536 do
        seed = (seed * 75 + 74) % 65537
        if seed % 100 < 25 then wall[i] = 1 end
    end
    local checksum = 0
    for round = 0, 19 do
        for i = 1, 65536 do dist[i] = 0 end
        local start = 32897 + round
        dist[start] = 1
        queue[1] = start
        local head, tail, sum = 1, 2, 0
        while head < tail do
            local p = queue[head]
            head = head + 1
            local d = dist[p]
            sum = sum + d
            local x = p % 256
            if x ~= 1 then
                local n = p - 1
                if wall[n] == 0 and dist[n] == 0 then dist[n] = d + 1; queue[tail] = n; tail = tail + 1 end
            end
            if x ~= 0 then
                local n = p + 1
                if wall[n] == 0 and dist[n] == 0 then dist[n] = d + 1; queue[tail] = n; tail = tail + 1 end
            end
            if p > 256 then
                local n = p - 256
                if wall[n] == 0 and dist[n] == 0 then dist[n] = d + 1; queue[tail] = n; tail = tail + 1 end
            end
            if p <= 65280 then
                local n = p + 256
                if wall[n] == 0 and dist[n] == 0 then dist[n] = d + 1; queue[tail] = n; tail = tail + 1 end
            end
        end
        checksum = (checksum * 31 + sum) % 1000003
    end
    return checksum
end
