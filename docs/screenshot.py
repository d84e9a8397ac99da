"""Regenerates the README's picture: `pip install --group screenshot`, then run this file.

It needs the DejaVu fonts, for their braille dots.
"""

import asyncio
import re
from pathlib import Path

import resvg_py

from emtui.ui.launch import prepare
from emtui.ui.state.explorer import Explorer


async def capture() -> str:
    app = prepare(Explorer(), "two-bells", {})
    async with app.run_test(size=(120, 30)) as pilot:
        await pilot.press("n", "n", "n")
        while not app.worker.idle:
            await pilot.pause(0.05)
        await pilot.pause(0.2)
        return app.export_screenshot(title="emtui two-bells")


def on_the_grid(run: re.Match[str]) -> str:
    """Places each character in its cell, since the font with braille is not monospaced."""
    before, left, between, width, after, text = run.groups()
    cells = re.findall(r"&[^;]+;|.", text)
    step = float(width) / len(cells)
    places = " ".join(f"{float(left) + step * index:.1f}" for index in range(len(cells)))
    return f'{before}x="{places}"{between}{after}{text}</text>'


svg = (
    asyncio.run(capture()).replace("Fira Code", "DejaVu Sans Mono").replace("arial", "DejaVu Sans")
)
svg = re.sub(
    r'(<text [^>]*?)x="([\d.]+)"([^>]*?)textLength="([\d.]+)"([^>]*>)([^<\n]+)</text>',
    on_the_grid,
    svg,
)
Path(__file__).with_suffix(".png").write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))
