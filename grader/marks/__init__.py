"""The TA's marks sheet."""
