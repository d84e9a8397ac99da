"""Leaves out the long studies, unless every case is wanted."""

import pytest
from samples import EVERY_CASE


def pytest_runtest_setup(item):
    if item.get_closest_marker("long_study") and not EVERY_CASE:
        pytest.skip("set EMTUI_EVERY_CASE=1 to run it")
