"""Runs the user's model file again whenever it is saved."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from emtui.core.errors import InputError
from emtui.core.own_name import OwnName
from emtui.engine.starting import first_start
from emtui.own.code import digest_of, load_code
from emtui.problem.problem import Problem
from emtui.ui.state.explorer import Explorer, Unloaded, ended
from emtui.ui.state.opening import Draft

POLL_SECONDS = 0.25


def watched_file(explorer: Explorer) -> Path | None:
    name = explorer.setup.options.model
    return name.path if isinstance(name, OwnName) else None


def is_due(explorer: Explorer) -> bool:
    """By its text, since undo can bring back older code, and two saves can share a timestamp."""
    name, path = explorer.setup.options.model, watched_file(explorer)
    if not (isinstance(name, OwnName) and path):
        return False
    try:
        text = path.read_bytes()
    except OSError:
        return False
    running = name.code and name.code.digest
    failed = explorer.unloaded and explorer.unloaded.digest
    # An editor empties or removes the file for a moment as it saves.
    return bool(text) and digest_of(text) != (failed or running)


def reload(explorer: Explorer) -> None:
    """Replays to the same half-step. Code that fails leaves the last that ran on screen."""
    name, path, before = explorer.setup.options.model, watched_file(explorer), explorer.run
    if not (isinstance(name, OwnName) and path):
        return
    digest, setup = digest_of(path.read_bytes()), explorer.setup
    try:
        options = replace(setup.options, model=name.changed(code=load_code(path), fitted=None))
        draft = Draft.of(replace(setup, options=options, start=None, saved=None))
        if before and draft.problem and _same_start(before.problem, draft.problem):
            draft = replace(draft, setup=replace(draft.setup, start=before.start))
        explorer.change(draft, "model" if before else "", undoable=False)
    except InputError as error:
        still = " The last version that ran is still on screen." * bool(before)
        explorer.unloaded = Unloaded(digest, ended(str(error)) + still)
        return
    explorer.comparison = None
    if (run := explorer.run) and before:
        try:
            if before.stopped:
                run.run_to_end(explorer.watcher)
            else:
                run.go_to(before.cursor)
        except InputError:
            run.go_to(len(run.history) - 1)
            raise
        explorer.reloaded = run.scene


def _same_start(old: Problem, new: Problem) -> bool:
    """Whether the edit left `start` alone, so that the start on show still holds."""
    try:
        one, other = (first_start(each.model, each.options) for each in (old, new))
    except InputError:
        return False
    return one.keys() == other.keys() and all(np.array_equal(one[x], other[x]) for x in one)
