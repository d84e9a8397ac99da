"""A model that a user wrote: loading its file, running its steps, and judging them."""
