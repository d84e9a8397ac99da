import gc
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))


@pytest.fixture(autouse=True, scope="module")
def old_objects_left_alone():
    """As in the explorer itself: sweeping all that has been imported is slow."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(autouse=True)
def few_counts(monkeypatch):
    """Comparing one to four groups shows all that one to nine would, in a fraction of the time."""
    for module in ("problem.group_count", "ui.state.comparing"):
        monkeypatch.setattr(f"emtui.{module}.USUAL_COUNTS", range(1, 5))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """So that no test reads the user's keys or rescued rows, or writes beside the source."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("NO_COLOR", raising=False)
