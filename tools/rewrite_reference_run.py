"""Rewrites the reference run, and the README's figure, from a full build with the default settings.

Usage: python tools/rewrite_reference_run.py FOLDER
All nine datasets must have been at hand, Pima among them; see LOGITCHOICE_DATA.
"""

import json
import shutil
import sys
from pathlib import Path

from logitchoice_book.papers import reference
from logitchoice_book.sources import read_chapters

if len(sys.argv) != 2:
    sys.exit(__doc__)
build = Path(sys.argv[1])
record = json.loads((build / "results" / "provenance.json").read_text())
if missing := record["not_recomputed"]:
    sys.exit(f"Nothing was rewritten. These datasets were not at hand: {', '.join(missing)}.")
if record["parameters"] != {name: chapter.defaults for name, chapter in read_chapters().items()}:
    sys.exit("Nothing was rewritten. That is not a build of the whole book with its defaults.")

for name in [*(f"{table}.csv" for table in reference.KEYS), "claims.csv", "provenance.json"]:
    shutil.copy(build / "results" / name, reference.FOLDER)
shutil.copy(build / "figures" / "answers.svg", Path(__file__).parents[1] / "docs")
