"""Compiled seccomp filters, shipped so that a user needs no libseccomp. `generate` writes them."""
