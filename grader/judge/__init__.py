"""Turns a run and an expected answer into a verdict."""
