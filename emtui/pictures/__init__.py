"""Models and runs as charts, grids and sentences."""
