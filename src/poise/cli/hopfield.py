"""poise hopfield learn, recall and capacity."""

import io
import itertools
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from poise.cli.flags import Switch
from poise.cli.streams import print_result
from poise.core.errors import InputError, unknown_name
from poise.core.files import write_whole

app = App(name="hopfield", help="Learn and recall images, and measure capacity.")

_MOST_CELLS_TESTED_UNASKED = 32 * 32
_LOADS = (0.05, 0.08, 0.11, 0.14, 0.17, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 1.2, 1.5, 2.0)


def _require_free(paths: Iterable[Path], overwrite: bool, other: str = "") -> None:
    for path in paths:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists. Give: another --out{other}, or --overwrite.")


def _parse_size(text: str) -> tuple[int, int]:
    from poise.hopfield.pictures import MOST_CELLS

    match = re.fullmatch(r"([1-9]\d{0,5})(?:[x×]([1-9]\d{0,5}))?", text.lower())
    if not match or int(match[1]) * int(match[2] or match[1]) > MOST_CELLS:
        raise InputError(
            f"--size {text} is not allowed. Give: a side such as 64, or rows x columns such as "
            f"48x64, with at most {MOST_CELLS:,} cells."
        )
    return int(match[1]), int(match[2] or match[1])


@app.command(sort_key=0)
def learn(
    paths: list[Path],
    /,
    *,
    out: Path = Path("memory.npz"),
    rule: str | None = None,
    size: str | None = None,
    add: Switch = False,
    overwrite: Switch = False,
    tolerance: bool | None = None,
) -> None:
    """Learn images, folders of images or text grids, and save the memory.

    Parameters
    ----------
    paths
        What to learn. Dark cells are the ink.
    out
        The file for the memory.
    rule
        mpf (the default), hebb, storkey, projection, polynomial or exponential; or modern, which
        keeps grey levels.
    size
        Scale every picture to fit this side, or rows x columns, as in 64 or 48x64.
    add
        Add to the memory that is in the file, at its size and with its rule.
    overwrite
        Replace the file if it exists.
    tolerance
        Measure the noise that each memory tolerates. By default, only up to 32x32 cells.
    """
    from poise.hopfield import RULES, Hopfield, load_memory
    from poise.hopfield.pictures import read_pictures
    from poise.hopfield.restoring import teach

    if add and (rule or size):
        raise InputError("--add keeps the file's rule and size. Give: no --rule and no --size.")
    if (rule := (rule or "mpf").lower()) not in (*RULES, "modern"):
        raise unknown_name("rule", rule, [*RULES, "modern"])
    _require_free([out], add or overwrite, ", --add")
    memory = load_memory(out) if add else None
    wanted = _image_shape(memory, out) if add else _parse_size(size) if size else None
    pictures = read_pictures(paths, wanted)
    memory = teach(rule if memory is None else memory, pictures)
    memory.save(out, overwrite=True)
    print(f"Learnt {len(pictures)} of {pictures[0].size} cells. {out} holds {len(memory)}.")
    if isinstance(memory, Hopfield):
        small = memory.n <= _MOST_CELLS_TESTED_UNASKED
        _print_stability(memory, small if tolerance is None else tolerance)


def _print_stability(memory: Any, with_tolerance: bool) -> None:
    first_with: dict[bytes, str] = {}
    for name, pattern in zip(memory.names, memory.patterns, strict=True):
        if (first := first_with.setdefault(pattern.tobytes(), name)) != name:
            print(f"In black and white, {name} is the same as {first}.")
    if with_tolerance:
        print(memory.stability())
    lost = [name for name, held in zip(memory.names, memory.stable, strict=True) if not held]
    print(f"Unstable, so never recalled: {', '.join(lost)}." if lost else "All are stable.")
    if lost and memory.rule != "exponential":
        print("--rule exponential holds the most.")


def _image_shape(memory: Any, path: Path) -> tuple[int, int]:
    if len(memory.shape) != 2:
        raise InputError(f"{path} holds flat patterns of {memory.n} units, and no images.")
    return memory.shape[0], memory.shape[1]


def _png(picture: Any) -> bytes:
    """A matplotlib figure, or an array of brightness from 0 to 1, as a PNG file's content."""
    from PIL import Image

    content = io.BytesIO()
    if hasattr(picture, "savefig"):
        picture.savefig(content, format="png", dpi=110)
    else:
        Image.fromarray((255 * picture.clip(0, 1)).round().astype("uint8")).save(content, "png")
    return content.getvalue()


@app.command(sort_key=1)
def recall(
    memory: Path,
    cues: list[Path],
    /,
    *,
    out: Path = Path("recalled"),
    noise: float = 0.0,
    align: int = 0,
    order: str = "greedy",
    clamp: Switch = False,
    seed: int = 0,
    overwrite: Switch = False,
    json: Switch = False,
) -> None:
    """Restore pictures, and write each with a sheet that shows before and after.

    Parameters
    ----------
    memory
        The file that learn wrote.
    cues
        Images, folders or text grids. They are scaled to the memory's size.
    out
        The folder for NAME-restored.png and NAME-sheet.png.
    noise
        First flip this share of the cells, from 0 to 1.
    align
        First move the cue by up to this many cells, to where it best matches a memory.
    order
        greedy (most unstable unit first), sequential, random or synchronous.
    clamp
        Change only the cells that a text grid marks with ?.
    seed
        For the noise and the random order.
    overwrite
        Replace files that exist.
    json
        Print the outcomes as JSON.
    """
    from poise.hopfield import load_memory
    from poise.hopfield.coding import free_names
    from poise.hopfield.pictures import read_pictures
    from poise.hopfield.restoring import restore
    from poise.plots.hopfield import before_and_after
    from poise.report.page import to_json

    network = load_memory(memory)
    shape, given = _image_shape(network, memory), read_pictures(cues)
    pictures = [picture.fitted(*shape) for picture in given]
    # A text grid's title may hold anything, and must not lead out of the folder.
    stems = free_names(re.sub(r"[^\w\-. ]", "_", picture.name)[:100] for picture in pictures)
    files = [(out / f"{stem}-restored.png", out / f"{stem}-sheet.png") for stem in stems]
    _require_free((path for pair in files for path in pair), overwrite)
    if clamp and (whole := [picture.source for picture in pictures if picture.known is None]):
        raise InputError(f"--clamp needs cells that a text grid marks with ?; {whole[0]} has none.")
    for picture in given:
        if picture.grey.shape != shape:
            print(f"Scaled {picture.source} from {picture.size} to fit.", file=sys.stderr)
    summary = []
    for picture, (image_file, sheet_file) in zip(pictures, files, strict=True):
        restored = restore(
            network, picture, noise=noise, seed=seed, clamp=clamp, order=order.lower(), align=align
        )
        before, after, result, shift = restored
        sheet = before_and_after(picture.name, before, restored.caption, after, result.energies)
        write_whole(image_file, _png(after))
        write_whole(sheet_file, _png(sheet))
        summary.append(
            {"cue": picture.source, "outcome": result.outcome, "shift": shift}
            | {"energy": result.energies[-1], "restored": image_file, "sheet": sheet_file}
        )
        if not json:
            print(f"{picture.name}: {restored.caption}")
    print_result(to_json(summary) if json else f"Wrote each restored image and its sheet to {out}.")


@app.command(sort_key=2)
def capacity(
    *,
    rules: Annotated[list[str] | None, Parameter(consume_multiple=True)] = None,
    loads: Annotated[list[float] | None, Parameter(consume_multiple=True)] = None,
    n: int = 128,
    networks: int = 3,
    noise: float = 0.1,
    seed: int = 0,
    out: Path = Path("capacity"),
    overwrite: Switch = False,
) -> None:
    """Plot overlap against load for each rule, beside the theory of Hebb's rule.

    Parameters
    ----------
    rules
        The rules to compare; by default all six.
    loads
        Patterns per unit; by default from 0.05 to 2.
    n
        The number of units.
    networks
        Networks at each load, each with random patterns of its own.
    noise
        The share of flipped cells in the second panel's cues. The first has none.
    seed
        For the patterns and the noise.
    out
        The folder for capacity.png and capacity.json.
    overwrite
        Replace files that exist.
    """
    import numpy as np

    from poise.hopfield import RULES, hebb_theory, measure_capacity
    from poise.plots.hopfield import capacity_sheet
    from poise.report.page import to_json

    chosen = list(dict.fromkeys(rule.lower() for rule in rules or RULES))
    for rule in chosen:
        if rule not in RULES:
            raise unknown_name("rule", rule, RULES)
    figure_file, numbers_file = out / "capacity.png", out / "capacity.json"
    _require_free([figure_file, numbers_file], overwrite)
    curves, tested = [], sorted(loads or _LOADS)
    for rule, level in itertools.product(chosen, dict.fromkeys([noise, 0.0])):
        curves.append(
            measure_capacity(rule, tested, n=n, networks=networks, noise=level, seed=seed)
        )
        print(curves[-1], end="\n\n", flush=True)
    fine = np.geomspace(curves[0].loads[0], curves[0].loads[-1], 300)
    theory = fine, [hebb_theory(load) for load in fine]
    write_whole(numbers_file, to_json({"seed": seed, "curves": curves}).encode())
    write_whole(figure_file, _png(capacity_sheet(curves, theory)))
    print(f"Wrote {figure_file} and {numbers_file}.")
