return function()
    local names = {}
    for i = 0, 999 do names[i + 1] = "item " .. i end
    local counts, cells, seed, checksum = {}, {}, 1, 0
    for turn = 0, 599999 do
        seed = (seed * 75 + 74) % 65537
        local name = names[seed % 1000 + 1]
        counts[name] = (counts[name] or 0) + 1
        local cell = seed % 211 * 4099 + turn % 97
        local since = cells[cell]
        if since then
            cells[cell] = nil
            checksum = (checksum + turn - since) % 1000003
        else
            cells[cell] = turn
        end
    end
    for _, count in pairs(counts) do checksum = checksum + count * count % 1000 end
    for _ in pairs(cells) do checksum = checksum + 1 end
    return checksum
end
