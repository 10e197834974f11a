"""Takes the README's picture of the full-screen table, from the real command: `python docs/screenshot.py`."""

import contextlib
import os
import sys
import tempfile
from pathlib import Path

import matplotlib
import pexpect
import pyte
from PIL import Image, ImageDraw, ImageFont

COMMAND = "play macao --full-screen --fast --rules polish --opponents shedder,heuristic --names Ola --seed 12"
KEYS = ["\r", "d"]
COLUMNS, ROWS, QUIET_SECONDS = 80, 24, 3
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE = 12, 23, 20
FONTS = Path(matplotlib.get_data_path(), "fonts/ttf")


def picture(screen: pyte.Screen) -> Image.Image:
    image = Image.new("RGB", (screen.columns * CELL_WIDTH, screen.lines * CELL_HEIGHT))
    pen = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(FONTS / f"DejaVuSansMono{weight}.ttf", FONT_SIZE) for weight in ("", "-Bold")]
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell, x, y = screen.buffer[row][column], column * CELL_WIDTH, row * CELL_HEIGHT
            colours = [f"#{each}" if each != "default" else "black" for each in (cell.fg, cell.bg)]
            ink, paper = colours[::-1] if cell.reverse else colours
            pen.rectangle((x, y, x + CELL_WIDTH, y + CELL_HEIGHT), paper)
            pen.text((x, y), cell.data, ink, fonts[cell.bold])
    return image


def main(data_folder: str) -> None:
    colours = {
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "COLUMNS": str(COLUMNS),
        "LINES": str(ROWS),
    }
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | colours
    environment["XDG_DATA_HOME"] = data_folder  # or the game and its seats would be saved as yours
    game = pexpect.spawn(
        sys.executable, ["-m", "cardpit", *COMMAND.split()], env=environment, dimensions=(ROWS, COLUMNS)
    )
    stream = pyte.ByteStream(screen := pyte.Screen(COLUMNS, ROWS))
    while "Hint" not in screen.display[-2]:
        stream.feed(game.read_nonblocking(1 << 16, timeout=120))
    for key in KEYS:
        game.send(key)
        with contextlib.suppress(pexpect.TIMEOUT):
            while True:
                stream.feed(game.read_nonblocking(1 << 16, QUIET_SECONDS))
    game.terminate(force=True)
    picture(screen).save(Path(__file__).with_name("pictures") / "table.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
