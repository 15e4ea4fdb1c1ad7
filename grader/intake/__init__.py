"""Turns a folder or an LMS download into submissions."""
