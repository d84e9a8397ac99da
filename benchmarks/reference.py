"""The real cases that the tests keep."""

from pathlib import Path
from runpy import run_path

# By its path, since an installed package named `tests` would hide the folder.
cases = run_path(str(Path(__file__).parents[1] / "tests" / "samples.py"))["cases"]
