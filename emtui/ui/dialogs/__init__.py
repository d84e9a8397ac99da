"""The dialogs, and the box that shows the topmost."""
