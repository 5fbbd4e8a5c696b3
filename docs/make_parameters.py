"""Writes parameters.md from the declarations; `make docs` runs this."""

from pathlib import Path

from poise import stimuli
from poise.analysis import measures
from poise.homeostatic import HomeostaticParams
from poise.report.measures import heading
from poise.rewiring import RewiringParams
from poise.running.recording import Record
from poise.sorn import SornParams

PAGE = Path(__file__).with_name("parameters.md")
OPENING = """\
# Parameters and measures

A name is the same as a Python keyword and as a TOML key; as a flag it has hyphens, and a switch
also has a `--no-` form. Names in bold are fixed once a network is built, and the others can change
between runs. `make docs` writes this page from the declarations.
"""


def table(title, parameters, leave_out=()):
    rows = [f"\n## {title}\n\n| Name | Default | Allowed | Meaning |\n|---|---|---|---|"]
    for name, declared in parameters.declarations().items():
        if name in leave_out:
            continue
        shown = f"**`{name}`**" if declared.fixed else f"`{name}`"
        default = {None: "", ...: "required"}.get(declared.default, f"`{declared.default!r}`")
        allowed = "" if declared.description.startswith(declared.allowed) else declared.allowed
        unit = f" In {declared.unit}." if declared.unit else ""
        rows.append(f"| {shown} | {default} | {allowed} | {declared.description}{unit} |")
    return "\n".join(rows) + "\n"


def measures_table():
    rows = [
        "\n## Measures\n\nThese are the keys of `measures` and the columns of every "
        "`table.csv`. One marked ± also has\n`_low` and `_high`, the ends of its 95% interval.\n\n"
        "| Name | Shown as | Needs | Method |\n|---|---|---|---|"
    ]
    for each in measures.declared():
        name = f"`{each.name}` ±" if each.interval else f"`{each.name}`"
        rows.append(f"| {name} | {heading(each)} | {each.needs} | {each.method} |")
    return "\n".join(rows) + "\n"


def page():
    classes = {
        "SORN": SornParams,
        "Rewiring": RewiringParams,
        "Homeostatic": HomeostaticParams,
        "Record": Record,
    }
    tables = [table(*each) for each in (classes | {"Every stimulus": stimuli.Stimulus}).items()]
    common = stimuli.Stimulus.declarations()
    tables += [table(kind.__name__, kind, common) for kind in stimuli.KINDS.values()]
    return OPENING + "".join(tables) + measures_table()


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
