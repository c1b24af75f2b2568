"""Executed chapters, kept under everything that determines their outputs but not their prose."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from nbformat import NotebookNode

from logitchoice import settings, storage
from logitchoice_book.building.kernel import Execution
from logitchoice_book.sources import PACKAGE, changes, read_widget

VERSIONS_KEPT = 10  # of each chapter
_SOURCES = ("**/*.py", "data/*.yml", "papers/*/*.csv")  # bundled datasets have their checksums


def entry(name: str, notebook: NotebookNode, context: object) -> Path | None:
    """Where this run of a chapter is kept. A run on a reader's own file or code is never kept."""
    values = changes(notebook)
    if values.get("file") or ".py:" in str(values):
        return None
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    packages = [
        settings.source_digest(*_SOURCES, folder=one) for one in (settings.PACKAGE, PACKAGE)
    ]
    key = storage.digest(code, read_widget(name), packages, context)
    return settings.cache_folder() / "chapters" / name / f"{key}.run"


def load(path: Path | None) -> Execution | None:
    content = storage.read(path) if path and storage.is_fresh(path) else None
    return Execution(**json.loads(content)) if content else None


def store(path: Path | None, execution: Execution) -> None:
    if path:
        storage.write(path, json.dumps(asdict(execution)).encode())
        with suppress(OSError):  # another build may be tidying too
            for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-VERSIONS_KEPT]:
                old.unlink()
