"""What the chapters made, as files: notebooks, figures, and one table for each saved name."""

import base64
import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import nbformat

from logitchoice_book.building.kernel import Execution

Tables = dict[str, list[dict[str, str]]]


def write_notebooks(
    notebooks: Mapping[str, nbformat.NotebookNode], runs: Mapping[str, Execution], folder: Path
) -> None:
    """Write the current prose and code with the outputs, which may be from an earlier build."""
    folder.mkdir()
    for name, notebook in notebooks.items():
        code = (cell for cell in notebook.cells if cell.cell_type == "code")
        for count, (cell, outputs) in enumerate(zip(code, runs[name].outputs, strict=True), 1):
            cell.update(execution_count=count, outputs=nbformat.from_dict(outputs))
        nbformat.write(notebook, folder / f"{name}.ipynb")


def write_figures(executions: Iterable[Execution], folder: Path) -> None:
    folder.mkdir()
    for output in (one for run in executions for cell in run.outputs for one in cell):
        about = output.get("metadata", {}).get("logitchoice", {})
        if "pdf" in about:
            (folder / f"{about['name']}.svg").write_bytes(output["data"]["image/svg+xml"].encode())
            (folder / f"{about['name']}.pdf").write_bytes(base64.b64decode(about["pdf"]))


def write_tables(executions: Iterable[Execution], folder: Path) -> Tables:
    """Join in reading order, as text, so that no number is rounded on the way."""
    tables: Tables = defaultdict(list)
    columns: dict[str, list[str]] = defaultdict(list)
    for execution in executions:
        for file, text in execution.tables.items():
            name = file.partition(".")[0]
            reader = csv.DictReader(io.StringIO(text, newline=""))
            tables[name] += reader
            columns[name] += reader.fieldnames or []
    folder.mkdir()
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, list(dict.fromkeys(columns[name])))
            writer.writeheader()
            writer.writerows(rows)
    return tables


def not_recomputed(tables: Tables) -> list[str]:
    rows = tables.get("applications", [])
    return sorted({row["dataset"] for row in rows if row.get("recomputed") == "False"})
