"""Where the open panes go at each size. They always read in the order of their digits."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.geometry import Size

from emtui.ui.panes.tiling import Beside, Need, Plan, Stacked

INPUTS = ("data", "start", "settings")
ALWAYS = ("model", "rows")  # open from the first

_CHARTS = ("bound", "score")
_WIDE, _NARROW = (110, 28), (70, 18)  # the least columns and rows of each layout
_THREE_COLUMNS = 170
_INPUT_COLUMNS = 32, 46  # the fewest and the most
_STORY_ROWS = 14  # the least for the story to stand over a lone pane
_UNDER_FINDINGS = 9, 16  # the least rows worth giving to other panes, if narrow and if wide
_FRAME = 3  # columns of border and padding around a table
_FINDINGS_PART = 0.58  # of the width


@dataclass(frozen=True)
class PaneArea:
    """The terminal, and the part of its height that the panes have."""

    terminal: Size
    height: int

    @property
    def wide(self) -> bool:
        return self.terminal.width >= _WIDE[0] and self.terminal.height >= _WIDE[1]

    @property
    def several(self) -> bool:
        return self.terminal.width >= _NARROW[0] and self.terminal.height >= _NARROW[1]


def plan_for(keys: Sequence[str], room: PaneArea, need: Need, story: bool, findings: int) -> Plan:
    """`keys` are the open panes, the last used first.

    `findings` is the width of their table, while the bound's pane holds them.
    """
    width = room.terminal.width
    if findings and room.several and (led := _led_by_findings(keys, room, need, findings)):
        return led
    if not room.several:
        plan: Plan = keys[0]
    elif not room.wide:
        plan = _narrow(keys)
    elif len(keys) == len(ALWAYS) and 2 * (need("rows", width // 2) or 0) < room.height:
        return Stacked((Beside(("story", "rows")) if story else "rows", "model"))
    elif story and {*keys} == {"bound", *ALWAYS}:
        return Beside((Stacked(("bound", "rows")), Stacked(("story", "model"), whole="story")))
    else:
        plan = _with_inputs(_run(keys, width), keys, width)
    return Stacked(("story", plan), whole="story") if story and room.height >= _STORY_ROWS else plan


def _led_by_findings(keys: Sequence[str], room: PaneArea, need: Need, columns: int) -> Plan | None:
    """Over the other panes if they are short, beside them if narrow, and otherwise alone."""
    width = room.terminal.width
    rest = room.height - (need("bound", width) or room.height)
    if keys[0] in ("bound", *ALWAYS) or (room.wide and keys[0] in INPUTS):
        given = keys if room.wide else ()
        if rest >= _UNDER_FINDINGS[room.wide]:
            return _with_inputs(Stacked(("bound", _run(ALWAYS, width)), "bound"), given, width)
        if room.wide and columns + _FRAME <= _FINDINGS_PART * width and keys[0] not in INPUTS:
            parts = _FINDINGS_PART, 1 - _FINDINGS_PART
            return Beside(("bound", Stacked(("rows", "model"))), parts)
    return "bound" if keys[0] == "bound" else None


def _run(keys: Sequence[str], width: int) -> Plan:
    charts = [key for key in keys if key in _CHARTS]
    if "formula" in keys:
        worked = Stacked(("rows", "formula"), whole="formula")
        if not charts:
            return Beside((worked, "model"), (3, 2))
        if width >= _THREE_COLUMNS and len(charts) > 1:
            return Beside((Stacked(_CHARTS), worked, "model"), (3, 4, 3))
        return Beside((Stacked((charts[0], "model")), worked), (2, 3))
    if len(charts) > 1:
        return Stacked((Beside(_CHARTS), Beside(("rows", "model"))))
    return Beside((Stacked((*charts, "rows")), "model"))


def _with_inputs(plan: Plan, keys: Sequence[str], width: int) -> Plan:
    if not {*keys} & {*INPUTS}:
        return plan
    columns = min(max(width // 4, _INPUT_COLUMNS[0]), _INPUT_COLUMNS[1])
    return Beside((Stacked(INPUTS), plan), (columns, width - columns))


def _narrow(keys: Sequence[str]) -> Plan:
    """Room for the formula, or else for one input and one chart."""
    if next(key for key in keys if key != "rows") == "formula":
        return Stacked(("rows", "formula"), whole="formula")
    given, chart = ([key for key in keys if key in kind][:1] for kind in (INPUTS, _CHARTS))
    if given and chart:
        return Stacked((Beside((*given, *chart)), Beside(("rows", "model"))))
    if chart:
        return Beside((*chart, Stacked(("rows", "model"))))
    return Beside((Stacked((*given, "rows")), "model"), (11, 9))
