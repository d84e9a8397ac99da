"""One module a subject, each with `findings(lesson_input)`: its named numbers and figures."""
