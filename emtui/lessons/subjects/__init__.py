"""One module a subject, each with `findings(bench)`: its named numbers and its figures."""
