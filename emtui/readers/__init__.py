"""From a file, pasted or typed text, an array or a frame to a table."""
