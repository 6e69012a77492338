"""Everything that the analyst can do, as named commands: one module for each menu."""
