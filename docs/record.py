"""Records the README's animation from the real program: `uv run --group recording docs/record.py`.

It needs a pseudo-terminal, so Linux or macOS, and the font DejaVu Sans Mono.
"""

import os
import pty
import select
import subprocess
import sys
import tempfile
import termios
from itertools import product
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

EXAMPLE = "two-bells"
# Keys, and the seconds for which their screen stays. 6S puts the least sure rows first.
KEYS = [("", 2.0), (" 6S", 1.5), *[(" ", 1.2)] * 5, *[("n", 0.5)] * 4, ("f", 3.0)]
COLUMNS, ROWS = 110, 32
WIDTH, HEIGHT = 9, 18  # of a cell, in pixels
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 15) for weight in ("", "-Bold")]
BRAILLE_BITS = [[0, 3], [1, 4], [2, 5], [6, 7]]  # by row and column within a cell
QUIET_SECONDS = 2.0  # without output, after which a key has been answered


def colour(name, default):
    return default if name == "default" else f"#{name}"


def draw_cell(pen, left, top, cell):
    ink, paper = colour(cell.fg, "#e0e0e0"), colour(cell.bg, "#121212")
    if cell.reverse:
        ink, paper = paper, ink
    pen.rectangle((left, top, left + WIDTH - 1, top + HEIGHT - 1), paper)
    if not "\u2800" <= cell.data <= "\u28ff":
        pen.text((left, top), cell.data, ink, FONTS[cell.bold])
        return
    for row, column in product(range(4), range(2)):  # the font has no braille
        if ord(cell.data) & 1 << BRAILLE_BITS[row][column]:
            x, y = left + 1 + column * WIDTH // 2, top + 1 + row * HEIGHT // 4
            pen.rectangle((x, y, x + 2, y + 2), ink)


def picture(screen):
    image = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT))
    pen = ImageDraw.Draw(image)
    for row, column in product(range(ROWS), range(COLUMNS)):
        draw_cell(pen, column * WIDTH, row * HEIGHT, screen.buffer[row][column])
    return image


def pictures(home):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
    settings = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "HOME": home}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    screen = pyte.Screen(COLUMNS, ROWS)
    stream = pyte.ByteStream(screen)
    command = [sys.executable, "-m", "emtui", EXAMPLE]
    with subprocess.Popen(command, env=settings, **streams) as process:
        try:
            for key, _ in KEYS:
                os.write(ours, key.encode())
                while (
                    select.select([ours], [], [], QUIET_SECONDS)[0]
                    or not "".join(screen.display).strip()
                ):
                    stream.feed(os.read(ours, 1 << 16))
                yield picture(screen)
        finally:
            process.kill()


with tempfile.TemporaryDirectory() as folder:
    frames = list(pictures(folder))
# With one palette, a frame holds only the pixels that changed.
sheet = Image.new("RGB", (frames[0].width, frames[0].height * len(frames)))
for index, frame in enumerate(frames):
    sheet.paste(frame, (0, index * frame.height))
palette = sheet.quantize(128, Image.Quantize.FASTOCTREE)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
durations = [1000 * seconds for _, seconds in KEYS]
first.save(Path(__file__).with_name("explorer.gif"), append_images=rest, duration=durations, loop=0)
