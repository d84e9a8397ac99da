"""Summaries, labelled rows and HTML reports."""
