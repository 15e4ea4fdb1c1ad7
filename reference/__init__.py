"""The games: their rules, their solvers and the mistakes that students make."""
