"""What the explorer knows and does, without Textual. One worker thread owns it all."""
