"""The book's pages, read from its table of contents."""

import ast
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext
import papermill
import yaml
from nbformat import NotebookNode, from_dict

from logitchoice.settings import PACKAGE

NOTEBOOK_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


@dataclass(frozen=True)
class Chapter:
    name: str
    notebook: NotebookNode
    defaults: dict[str, Any]  # of its parameters
    meanings: dict[str, str]
    quick: dict[str, Any]  # the values that --quick sets
    needs: list[str]  # chapters whose results it uses

    def with_values(self, values: Mapping[str, Any]) -> NotebookNode:
        """The notebook, with the values that differ from its defaults injected by papermill."""
        changed = {name: value for name, value in values.items() if value != self.defaults[name]}
        notebook = papermill.execute_notebook(self.notebook, None, changed, prepare_only=True)
        notebook.metadata.papermill = {"parameters": changed}  # the rest holds times and paths
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"  # random otherwise
            cell.metadata.pop("papermill", None)
        return notebook


def changes(notebook: NotebookNode) -> dict[str, Any]:
    """The values that `Chapter.with_values` injected."""
    return notebook.metadata.papermill["parameters"]


def book_root() -> Path:
    """The folder with book/ and the two YAML files: inside a wheel, or the top of a checkout."""
    if folder := os.environ.get("LOGITCHOICE_BOOK"):
        return Path(folder)
    return PACKAGE / "_book" if (PACKAGE / "_book").is_dir() else PACKAGE.parents[1]


def read_page(name: str) -> str:
    return (book_root() / "book" / f"{name}.md").read_text("utf-8")


def read_widget(name: str) -> str:
    """The HTML of a chapter's interactive figure, or nothing if it has none."""
    path = book_root() / "book" / "_widgets" / f"{name}.html"
    return path.read_text("utf-8") if path.is_file() else ""


def read_pages() -> dict[str, str]:
    """The source of every page, by file stem, in reading order."""
    from sphinx_external_toc.parsing import parse_toc_yaml  # chapters can do without Sphinx

    names = [Path(document).stem for document in parse_toc_yaml(book_root() / "_toc.yml")]
    return {name: read_page(name) for name in names}


def read_chapters() -> dict[str, Chapter]:
    """The pages that hold code."""
    pages = read_pages().items()
    return {name: read_chapter(name, text) for name, text in pages if "```{code-cell}" in text}


def read_chapter(name: str, text: str) -> Chapter:
    notebook = jupytext.reads(text, fmt="md:myst")
    front = (yaml.safe_load(text.split("---\n")[1]) if text.startswith("---\n") else None) or {}
    plan = front.pop("logitchoice", {})
    front.pop("jupytext", None)
    notebook.metadata = from_dict(front | NOTEBOOK_METADATA)
    found = papermill.inspect_notebook(notebook)
    defaults = {name: ast.literal_eval(one["default"]) for name, one in found.items()}
    meanings = {name: one["help"] for name, one in found.items()}
    return Chapter(name, notebook, defaults, meanings, plan.get("quick", {}), plan.get("needs", []))
