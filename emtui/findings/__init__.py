"""What a fit found, as plain values under the keys of the JSON. Each structure has its own."""
