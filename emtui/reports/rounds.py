"""A run so far as CSV: a row for the start, then one for each round."""

from dataclasses import replace

import numpy as np

from emtui.engine.history import History
from emtui.engine.params import shown
from emtui.pictures.parameters import Entries, blocks_in_order
from emtui.problem.criteria import as_shown
from emtui.problem.problem import Problem
from emtui.reports.export import Dialect


def rounds_table(problem: Problem, history: History, upto_frame: int) -> str:
    """The rounds whose M step has been taken by that frame. It takes no further step."""
    # Whole names in place of symbols, which a spreadsheet may read in the wrong encoding.
    blocks = [replace(block, symbol=f"{block.name} ") for block in blocks_in_order(problem)]
    listed = Entries(blocks, problem.model.k)
    entries = [listed[at] for at in range(len(listed))]
    labels = [" ".join(entry.label.replace("→", " to ").split()) for entry in entries]
    decimal = problem.table.decimal
    dialect = Dialect(";" if decimal == "," else ",", decimal)
    rows = [["round", problem.model.score_name, "gain", "bound after M", *labels]]
    for index in range(0, min(upto_frame + 1, len(history)), 2):
        frame = history[index]
        values = shown(blocks, frame.params)
        step = [np.nan] * 2 if frame.elbo is None else [frame.gain, as_shown(problem, frame.elbo)]
        numbers = [frame.round, as_shown(problem, frame.score), *step]
        numbers += [values[entry.block][entry.at] for entry in entries]
        rows.append(dialect.cells(np.array(numbers), "%.12g"))
    return "\n".join(dialect.lines(rows)) + "\n"
