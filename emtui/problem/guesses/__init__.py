"""The one pass that settles whatever the options leave open, and says why."""
