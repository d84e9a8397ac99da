"""Summaries, labelled rows and reports."""
