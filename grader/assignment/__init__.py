"""Turns YAML into problems and cases."""
