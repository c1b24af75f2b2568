"""Runs ruff on the chapters' code cells, and holds them to the rules on folded cells.

Usage: python tools/check_cells.py [--fix] [CHAPTER.md ...]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]
CELL = re.compile(r"(?ms)^```\{code-cell\}[^\n]*\n(?P<options>(?::[^\n]*\n)*)(?P<code>.*?)\n```$")
FOLDED = re.compile(r"(hide|remove)-(input|cell)")
LONGEST_FOLDED = 15


def ruff(*arguments: str | Path) -> bool:
    command = [sys.executable, "-m", "ruff", *arguments, "--config", ROOT / "pyproject.toml"]
    return subprocess.run([*command, "--quiet", "--no-cache"]).returncode == 0


def write_notebook(cells: list[re.Match[str]], path: Path) -> None:
    code = [nbformat.v4.new_code_cell(cell["code"]) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code), path)


def copy_back(notebook: Path, chapter: Path) -> None:
    mended = iter(nbformat.read(notebook, 4).cells)

    def replace(cell: re.Match[str]) -> str:
        return cell.string[cell.start() : cell.start("code")] + next(mended).source + "\n```"

    chapter.write_text(CELL.sub(replace, chapter.read_text("utf-8")), "utf-8")


def check(chapters: list[Path], fix: bool, scratch: Path) -> bool:
    whole, shown, passed = scratch / "every-cell", scratch / "shown-cells-alone", True
    whole.mkdir()
    shown.mkdir()
    for chapter in chapters:
        cells = list(CELL.finditer(chapter.read_text("utf-8")))
        folded = [cell for cell in cells if FOLDED.search(cell["options"])]
        write_notebook(cells, whole / f"{chapter.stem}.ipynb")
        write_notebook([one for one in cells if one not in folded], shown / f"{chapter.stem}.ipynb")
        for cell in folded:
            if (lines := len(cell["code"].splitlines())) > LONGEST_FOLDED:
                print(f"{chapter.name} folds {lines} lines, in cell {cells.index(cell) + 1}.")
                passed = False
    passed &= ruff("check", *["--fix"] * fix, whole)
    passed &= ruff("format", *["--diff"] * (not fix), whole)
    passed &= ruff("check", "--select", "F821", shown)  # no shown cell needs a folded one
    for chapter in chapters if fix else ():
        copy_back(whole / f"{chapter.stem}.ipynb", chapter)
    return passed


if __name__ == "__main__":
    named = [Path(name) for name in sys.argv[1:] if name != "--fix"]
    with tempfile.TemporaryDirectory() as folder:
        passed = check(named or sorted(ROOT.glob("book/*.md")), "--fix" in sys.argv, Path(folder))
    sys.exit(not passed)
