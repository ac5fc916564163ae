function love.conf(config)
    config.window.vsync = 0
    config.modules.audio = false
    config.modules.sound = false
end
