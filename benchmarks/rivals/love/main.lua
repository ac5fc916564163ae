-- `swarm` and `blend` with a SpriteBatch. It prints a checksum, the seconds taken and the last picture's brightness.
-- For `swarm`, the time ends when the batch is uploaded. For `blend`, it is that of drawing.
local WIDTH, HEIGHT = 1280, 720

local seed = 1
local function below(limit)
    seed = seed * 48271 % 2147483647
    return seed % limit
end

local function update(motes)
    for at = 1, #motes do
        local mote = motes[at]
        local x, y = mote.x + mote.dx, mote.y + mote.dy
        mote.x, mote.y = x, y
        if x < 0 or x > WIDTH then mote.dx = -mote.dx end
        if y < 0 or y > HEIGHT then mote.dy = -mote.dy end
    end
end

local function fill(batch, motes, half)
    local add = batch.add
    batch:clear()
    for at = 1, #motes do
        local mote = motes[at]
        add(batch, mote.x - half, mote.y - half)
    end
    batch:flush()
end

-- Reading a pixel back waits for the driver.
local function draw(canvas, batch)
    love.graphics.setCanvas(canvas)
    love.graphics.clear(0, 0, 0, 1)
    love.graphics.draw(batch)
    love.graphics.setCanvas()
    canvas:newImageData(1, 1, 0, 0, 1, 1)
end

local function brightness(picture)
    local sum = 0
    picture:mapPixel(function(_, _, r, g, b, a)
        sum = sum + r + g + b
        return r, g, b, a
    end)
    return sum * 255 / (3 * WIDTH * HEIGHT)
end

function love.run()
    local work, count, warm, frames = arg[2], tonumber(arg[3]), tonumber(arg[4]), tonumber(arg[5])
    local path = love.filesystem.getSource() .. "/../../crowds/game/sprites/"
    local file = assert(io.open(path .. (work == "swarm" and "red.png" or "haze.png"), "rb"))
    local image = love.graphics.newImage(love.filesystem.newFileData(file:read("*a"), "sprite.png"))
    image:setFilter("nearest")
    local batch, canvas = love.graphics.newSpriteBatch(image, count, "stream"), love.graphics.newCanvas(WIDTH, HEIGHT)

    local motes = {}
    for at = 1, count do
        local x, y = below(WIDTH * 16) / 16, below(HEIGHT * 16) / 16
        motes[at] = { x = x, y = y, dx = (below(64) - 31.5) / 16, dy = (below(64) - 31.5) / 16 }
    end

    local seconds = 0
    for frame = 1, warm + frames do
        local start = os.clock()
        update(motes)
        fill(batch, motes, image:getWidth() / 2)
        local filled = os.clock()
        draw(canvas, batch)
        if frame > warm then seconds = seconds + (work == "swarm" and filled - start or os.clock() - filled) end
        love.graphics.present()
    end

    local checksum = 0
    for _, mote in ipairs(motes) do
        checksum = ((checksum * 31 + mote.x * 32) % 1000003 * 31 + mote.y * 32) % 1000003
    end
    print(checksum .. " " .. seconds .. " " .. brightness(canvas:newImageData()))
    return function() return 0 end
end

function love.errorhandler(message)
    io.stderr:write(tostring(message), "\n")
    os.exit(1)
end
