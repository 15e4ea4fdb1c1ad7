"""Everything that needs z3 or the games, or that holds an answer. The students' kit omits it."""
