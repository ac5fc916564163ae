local add_x, add_y, yield = add_x, add_y, coroutine.yield

return function(m)
    local dir = m % 2 == 0 and 1 or -1
    while true do
        for _ = 1, 11 do
            add_x(m, dir)
            yield()
        end
        dir = -dir
        add_y(m, 1)
    end
end
