"""Runs the explorer without a terminal, and reads its screen as text."""

import asyncio
from contextlib import asynccontextmanager

from textual import events

from emtui.ui.launch import prepare
from emtui.ui.state.explorer import Explorer

_LAYOUTS, _TURNS = 5, 500  # at most, since a busy worker keeps sending more


class Driver:
    def __init__(self, app, pilot, explorer):
        self.app, self.pilot, self.explorer = app, pilot, explorer
        self._submitted, submit = 0, app.worker.submit

        def counting(job):
            self._submitted += 1
            submit(job)

        app.worker.submit = counting

    async def settle(self):
        """Until the worker is idle, and the screen has drawn all that it was sent."""
        async with asyncio.timeout(120):
            while True:
                await self.flush()
                while not self.app.worker.idle and self.app.is_running:
                    await asyncio.sleep(0.002)
                before = self._submitted
                await self.flush()  # a job's reply may start another, which may be over already
                if (self.app.worker.idle and self._submitted == before) or not self.app.is_running:
                    break
        assert "Unexpected error" not in self.app.remark.text

    async def flush(self):
        """Let the messages in flight arrive and be drawn, without waiting for the worker.

        The pilot's own pause sends a message to every widget, which costs more than most keys do.
        """
        ready = asyncio.get_running_loop()._ready
        for _ in range(_LAYOUTS):
            for _ in range(_TURNS):
                await asyncio.sleep(0)
                if not ready:
                    break
            if not self.app.is_running:
                return
            self.app.screen._on_timer_update()
            if not ready:
                return

    def send(self, *keys):
        """All at once, as a quick typist's keys arrive."""
        for key in keys:
            character = " " if key == "space" else key if len(key) == 1 else None
            self.app.post_message(events.Key(key, character))

    async def press(self, *keys):
        self.send(*keys)
        await self.settle()

    async def enter(self, text):
        await self.press(*text, "enter")

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.settle()

    async def click(self, words):
        """On the first place where some words show."""
        y, line = next((y, line) for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(line.index(words), y))
        await self.settle()

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def status(self):
        return " ".join(self.lines[0].split())

    @property
    def panes(self):
        """Those in sight, by their top left corners, a row at a time."""
        boxes = [box for box in self.app.panes.children if box.display]
        return [box.id for box in sorted(boxes, key=lambda box: (box.region.y, box.region.x))]

    def within(self, name):
        """A part of the screen as one line of words, so that wrapping does not matter."""
        widget = self.app.query_one(f"#{name}")
        rows = widget.region if widget.display else None
        if not rows:
            return ""
        strips = self.app.screen._compositor.render_strips()[rows.y : rows.bottom]
        text = " ".join(strip.crop(rows.x, rows.right).text.strip("│") for strip in strips)
        return " ".join(text.split())


@asynccontextmanager
async def exploring(data=None, size=(120, 36), **options):
    explorer = Explorer()
    app = prepare(explorer, data, options)
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot, explorer)
        await driver.settle()
        yield driver
