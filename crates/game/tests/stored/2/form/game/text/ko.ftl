said = 말: { $line }
