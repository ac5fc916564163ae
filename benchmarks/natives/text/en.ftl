coins = { $n ->
    [one] one coin
   *[other] [color=#fd0]{ NUMBER($n, maximumFractionDigits: 2) }[/color] coins
  }
