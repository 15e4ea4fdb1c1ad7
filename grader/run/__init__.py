"""Runs a program on an input, confined and under limits."""
