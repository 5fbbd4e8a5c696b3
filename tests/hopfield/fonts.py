"""Glyphs from the fonts that matplotlib ships, none of which shaped the built-in set."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

BOLD = ("DejaVuSans-Bold", "DejaVuSansMono-Bold", "DejaVuSerif-Bold", "STIXGeneralBol", "cmb10")
REGULAR = ("DejaVuSans", "DejaVuSansMono", "DejaVuSerif", "STIXGeneral", "cmss10")


def rendered(font_name, characters, size=8):
    """Each character cropped to its ink, and averaged down to fill the grid."""
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{font_name}.ttf")
    font, images = ImageFont.truetype(path, 100), []
    for character in characters:
        page = Image.new("L", (200, 200))
        ImageDraw.Draw(page).text((30, 20), character, 255, font)
        small = page.crop(page.getbbox()).resize((size, size), Image.Resampling.BOX)
        images.append(np.asarray(small) > 110)
    return np.array(images)


def exact_recall(memory, noise=0.1, trials=40, order="greedy"):
    """The share of noisy cues that end in the very pattern they came from."""
    targets = np.repeat(memory.patterns, trials, axis=0)
    states = memory.recall(memory.add_noise(targets, noise, seed=0), order).state
    return (states == targets).reshape(len(targets), -1).all(axis=1).mean()
