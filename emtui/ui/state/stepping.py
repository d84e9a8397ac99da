"""Jobs that move along a run or among its starts."""

from emtui.engine.diagnose import agreement
from emtui.ui.state import editing
from emtui.ui.state.explorer import Explorer

_ROUNDS_IN_HALVES = 8  # that running shows before it picks up speed


def move(explorer: Explorer, half_steps: int = 0, rounds: int = 0) -> None:
    run, explorer.playing = explorer.running, False
    if rounds:
        run.rounds(rounds)
    run.half_steps(half_steps)


def new_start(explorer: Explorer) -> None:
    editing.draw_start(explorer)
    if explorer.run is not None:
        explorer.say("A random start has replaced the one before.", "undo", "step")


def go_to_round(explorer: Explorer, round: float) -> None:
    """Any round that has been reached."""
    run, explorer.playing = explorer.running, False
    run.go_to(int(min(2 * round, len(run.history) - 1)))


def toggle_play(explorer: Explorer) -> None:
    run = explorer.running
    if run.stopped:
        run.go_to(0)
    explorer.playing = not explorer.playing


def play_on(explorer: Explorer) -> None:
    run = explorer.running
    run.half_steps(1 if run.cursor < 2 * _ROUNDS_IN_HALVES else 2)
    explorer.playing = not run.stopped


def play_delay(explorer: Explorer) -> float:
    return 0.3 if explorer.running.cursor < 2 * _ROUNDS_IN_HALVES else 0.1


def finish(explorer: Explorer) -> bool:
    explorer.playing = False
    if not (finished := explorer.running.finish(explorer.watcher)):
        explorer.say("Stopped; this is the best fit so far.", "finish")
    return finished


def browse(explorer: Explorer, direction: int) -> None:
    run, explorer.playing = explorer.running, False
    if run.search is None:
        if not finish(explorer):
            return
        direction = 0
    if run.search is None or len(run.search.attempts) == 1:
        explorer.say("This run has one start; n_init in Settings asks for more.", "draw")
        return
    run.browse(direction, explorer.watcher)
    if run.attempt == run.winner:
        explorer.say(f"This start won: {agreement(run.search)}.", "restart")


def pause(explorer: Explorer) -> None:
    explorer.playing = False
    explorer.say("Stopped; the run is kept as far as it got.", "finish")
