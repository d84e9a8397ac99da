"""Times emtui beside its peers: `python -m benchmarks [WORD ...]`."""
