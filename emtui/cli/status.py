"""The command's exit statuses."""

DONE, OWN_FAULT, BAD_INPUT, MODEL_FAULT, INTERRUPTED = 0, 1, 2, 3, 130
