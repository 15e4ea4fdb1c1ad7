"""Shows results: as pages, as data and in the terminal."""
