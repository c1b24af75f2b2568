"""Rendering executed notebooks with jupyter-book, in a staging folder."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
import yaml

from logitchoice_book.building import BuildError, provenance
from logitchoice_book.sources import book_root, changes, read_pages

# Importing takes seconds, so it is done while the chapters run. A line on stdin says "go".
RENDERER = """
import atexit, gc
gc.set_threshold(300_000)  # Sphinx makes millions of small objects
atexit.register(gc.freeze)
import sys, myst_nb.sphinx_ext, sphinx.builders.html, sphinx_book_theme, sphinxcontrib.bibtex
from jupyter_book.cli.main import main
if sys.argv.pop() == "whole":  # for the API page
    import numba, pandas, sklearn.model_selection
if sys.stdin.readline():
    main()
"""
BACK_MATTER = ("glossary", "provenance", "references")  # which a rerun has too
QUICK = "A quick build, with few replicates: its numbers and verdicts are rough."


@contextmanager
def renderer(stage: Path, whole: bool) -> Iterator[subprocess.Popen[bytes]]:
    """A jupyter-book process that waits for `render`."""
    arguments = ["build", str(stage / "source"), "--path-output", str(stage), "-W", "--keep-going"]
    command = [sys.executable, "-c", RENDERER, *arguments, "-q", "whole" if whole else "part"]
    pipe = subprocess.PIPE
    # It takes its output's path relative to the working folder, which must be on the same drive.
    with subprocess.Popen(
        command, cwd=stage, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def render(process: subprocess.Popen[bytes], stage: Path) -> None:
    """Turn stage/source into stage/html."""
    messages = process.communicate(b"go\n")[1].decode(errors="replace")
    if process.returncode:
        # After warnings, jupyter-book adds a traceback that says only that there were some.
        warnings, _, trace = messages.partition("Traceback (most recent call last)")
        details = warnings if "jupyter_book" in trace and warnings.strip() else messages
        details = details.replace(f"{stage / 'source'}{os.sep}", "").strip()
        raise BuildError(f"The pages could not be rendered.\n{details}")
    (stage / "_build" / "html").rename(stage / "html")


def stage_sources(stage: Path, only: str | None, record: Mapping[str, Any], pdf: bool) -> list[str]:
    """Lay out the book, or only one chapter of it, with stage/notebooks in place of the chapters.

    book/ becomes the top folder, so that pages have short addresses. Returns them in order.
    """
    root, source, pages = book_root(), stage / "source", read_pages()
    kept = [name for name in pages if not only or name in (*record["chapters"], *BACK_MATTER)]
    kept.sort(key=lambda name: name != only)
    left_out = set(pages) - set(kept)
    for file in *root.glob("book/*.*"), *root.glob("book/_static/*"):
        if not (file.suffix == ".md" and file.stem in left_out) and file.is_file():
            copy = source / file.relative_to(root / "book")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)  # not copytree, which would copy read-only permissions
    for name in record["chapters"]:
        notebook = nbformat.read(stage / "notebooks" / f"{name}.ipynb", nbformat.NO_CONVERT)
        if changes(notebook):  # its opening gives each value once, and these cells some twice
            for cell in notebook.cells:
                if {"parameters", "injected-parameters"} & set(cell.metadata.get("tags", [])):
                    cell.metadata["tags"].append("remove-cell")
        nbformat.write(notebook, source / f"{name}.ipynb")
    if "provenance" in pages:
        page = provenance.fill_page(pages["provenance"], record)
        (source / "provenance.md").write_text(page, "utf-8")

    toc, config = (_without_book_folder(root / name) for name in ("_toc.yml", "_config.yml"))
    config["execute"]["execute_notebooks"] = "off"
    config["repository"]["path_to_book"] = "book"
    # The Markdown twins stay on disk, since MyST looks for the file that a link names.
    config["exclude_patterns"] = [f"{name}.md" for name in record["chapters"]]
    if record["quick"]:
        config["html"] = config.get("html", {}) | {"announcement": QUICK}
    config["sphinx"]["config"]["logitchoice_pdf"] = pdf
    if only:
        others = [{"file": name} for name in kept if name != only]
        toc = {"format": "jb-book", "root": only} | ({"chapters": others} if others else {})
        config["sphinx"]["config"]["logitchoice_one_chapter"] = True
    for name, content in ("_toc.yml", toc), ("_config.yml", config):
        (source / name).write_text(yaml.safe_dump(content), "utf-8")
    return kept


def _without_book_folder(file: Path) -> dict[str, Any]:
    return yaml.safe_load(re.sub(r"(?<=[\s\[\"'])book/", "", file.read_text("utf-8")))
