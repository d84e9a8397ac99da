"""Tables from files, pasted or typed text, arrays and frames."""
