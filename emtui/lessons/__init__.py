"""The computations behind each lesson."""
