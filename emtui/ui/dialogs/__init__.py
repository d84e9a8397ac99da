"""What the dialog shows, one sheet at a time."""
