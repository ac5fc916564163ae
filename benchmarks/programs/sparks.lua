-- Vectors are written out as numbers, since a table for each would be far slower.
local abs, floor = math.abs, math.floor

return function()
    local sparks, count, seed, checksum = {}, 0, 1, 0
    for _ = 1, 1000 do
        for _ = 1, 60 do
            seed = (seed * 75 + 74) % 65537
            count = count + 1
            sparks[count] = {
                x = 0.0, y = 0.0, vx = (seed % 17 - 8) * 0.25, vy = seed % 13 * 0.25, life = 10 + seed % 40,
            }
        end
        local alive, kept = {}, 0
        for i = 1, count do
            local spark = sparks[i]
            local vy = spark.vy - 0.125
            local x, y, life = spark.x + spark.vx, spark.y + vy, spark.life - 1
            if y < 0.0 then
                y = -y
                vy = vy * -0.5
            end
            spark.x, spark.y, spark.vy, spark.life = x, y, vy, life
            if life > 0 then
                kept = kept + 1
                alive[kept] = spark
            else
                checksum = (checksum * 31 + floor(abs(x) + y)) % 1000003
            end
        end
        sparks, count = alive, kept
    end
    return checksum
end
