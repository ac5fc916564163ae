said = said { $line }
