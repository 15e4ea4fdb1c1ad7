"""Takes submissions through the stages, in parallel, and keeps what is finished."""
