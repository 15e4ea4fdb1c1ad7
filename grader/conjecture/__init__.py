"""Reads, proves and refutes conjectures about games."""
