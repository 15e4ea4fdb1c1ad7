"""An autograder for homework on combinatorial games and dynamic programming."""
