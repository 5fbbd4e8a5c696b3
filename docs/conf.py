"""The manual as a site. Its source is the repository's root, so that links work in both forms."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import jupytext

import poise

ROOT = Path(__file__).parents[1]
MODULES = ["poise", "poise.analysis", "poise.analysis.controls", "poise.stimuli", "poise.hopfield"]
MODULES += ["poise.sorn", "poise.studies", "poise.sweeps", "poise.keras_layer", "poise.reservoir"]

project, release, author = "poise", poise.__version__, "The poise developers"
copyright = author
extensions = ["myst_nb", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/*/*.ipynb", "docs/*/*.rst"]
html_theme, html_title = "furo", "poise"
myst_heading_anchors = 3
default_role = "literal"
nb_execution_mode, nb_execution_timeout = "force", 300
nb_execution_in_temp = nb_execution_raise_on_error = True
nb_output_stderr = "remove"
autodoc_member_order, autodoc_typehints = "bysource", "none"
autodoc_inherit_docstrings = False


def write_notebooks():
    for page in ROOT.glob("docs/tutorials/*.md"):
        notebook = jupytext.read(page, fmt="md")
        notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
        for cell in notebook.cells:  # a figure, without the text of what drew it
            cell.source += ";" * (
                cell.cell_type == "code" and "plot" in cell.source.split("\n")[-1]
            )
        jupytext.write(notebook, page.with_suffix(".ipynb"))


def public(module):
    named = {name: getattr(module, name) for name in getattr(module, "__all__", dir(module))}
    home = "poise." if hasattr(module, "__path__") else module.__name__
    return {
        name: own
        for name, own in named.items()
        if name[0] != "_" and getattr(own, "__module__", "").startswith(home)
    }


def write_reference():
    """Each public name once, on the page of the first module that has it."""
    (folder := ROOT / "docs" / "reference").mkdir(exist_ok=True)
    written = set()
    for name in MODULES:
        lines = [name, "=" * len(name), "", f".. currentmodule:: {name}", ""]
        for member, own in public(import_module(name)).items():
            if inspect.isfunction(own) and own not in written:
                lines += [f".. autofunction:: {member}", ""]
            elif inspect.isclass(own) and own not in written:
                bases = "BaseModel, BaseEstimator, Layer, ValueError, tuple"
                lines += [f".. autoclass:: {member}", "   :members:"]
                lines += [f"   :inherited-members: {bases}"] * (name in MODULES[:5]) + [""]
            else:
                continue
            written.add(own)
        (folder / f"{name}.rst").write_text("\n".join(lines), encoding="utf-8")


def add_parameters(app, what, name, own, options, lines):
    """A function's from its lines "name: text", and a class's from their declarations."""
    lines[:] = [re.sub(r"^([a-z_]+(?:, [a-z_]+)*): ", r":param \1: ", line) for line in lines]
    declared = getattr(own, "parameter_class", own) if what == "class" else None
    for each in declared.declarations().values() if hasattr(declared, "declarations") else ():
        default = "" if each.default in (None, ...) else f" Default: `{each.default!r}`."
        lines += ["", f":param {each.name}: {each.description}{default}"]


def shorten_signature(app, what, name, own, options, signature, returned):
    """Of a class of parameters, which are listed below it."""
    if what == "class" and issubclass(own, poise.Parameters):
        required = [each.name for each in own.declarations().values() if each.default is ...]
        return f"({', '.join([*required, '**parameters'])})", None
    return None


def add_papers(app, what, name, own, options, lines):
    """Those whose row in the table of papers names it."""
    for row in (ROOT / "docs" / "papers.md").read_text(encoding="utf-8").splitlines():
        if row.startswith("|") and f"`{name.rpartition('.')[2]}`" in row:
            paper, (doi, address) = (
                row.split("|")[2].strip(),
                re.findall(r"\[(.*)]\((.*)\)", row)[0],
            )
            lines += ["", f":Paper: {paper}, `{doi} <{address}>`__"] * (
                what in ("function", "class")
            )


def skip_plumbing(app, what, name, own, skip, options):
    return skip or name.startswith("model_") or name.endswith("_request")


def add_contents(app, name, source):
    """The README's table of the manual is the site's table of contents."""
    if name == root_doc:
        pages = re.findall(r"\]\((docs/[\w/-]+)\.md\)", source[0].partition("## Manual")[2])
        tutorials = [page for page in pages if "/tutorials/" in page]
        groups = {
            "Tutorials": tutorials,
            "Manual": [*(page for page in pages if page not in tutorials), "CHANGELOG"],
            "Reference": [f"docs/reference/{module}" for module in MODULES],
        }
        for caption, names in groups.items():
            source[0] += "\n".join(
                ["\n```{toctree}", ":hidden:", f":caption: {caption}", *names, "```"]
            )


def setup(app):
    write_notebooks()
    write_reference()
    app.connect("source-read", add_contents)
    app.connect("autodoc-process-docstring", add_parameters)
    app.connect("autodoc-process-docstring", add_papers)
    app.connect("autodoc-process-signature", shorten_signature)
    app.connect("autodoc-skip-member", skip_plumbing)
