"""What the columns of a table are, judged by their values first and their names second."""
