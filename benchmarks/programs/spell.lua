local get_health, get_agility, get_wisdom, set_health = get_health, get_agility, get_wisdom, set_health

return function(w)
    set_health(w, (get_health(w) + (get_agility(w) + get_wisdom(w)) // 2) % 1000)
end
