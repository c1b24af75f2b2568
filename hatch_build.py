"""Puts the book, and the commit it is from, into the wheel."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BookHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":  # reads both from the checkout
            return
        root, included = Path(self.root), build_data["force_include"]
        inside = "logitchoice_book/_book/" if self.target_name == "wheel" else ""
        if inside:
            pages = [path for path in root.glob("book/*") if path.name != "logitchoice_book"]
            for path in *pages, root / "_config.yml", root / "_toc.yml":
                included[str(path)] = inside + path.relative_to(root).as_posix()
        if (root / ".git").exists():
            with suppress(OSError, subprocess.CalledProcessError):
                command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
                self.scratch = tempfile.TemporaryDirectory()
                stamp = Path(self.scratch.name, "commit.txt")
                stamp.write_bytes(subprocess.check_output(command, cwd=root))
                included[str(stamp)] = inside + "commit.txt"
        elif inside and (root / "commit.txt").exists():  # building from a source distribution
            included[str(root / "commit.txt")] = inside + "commit.txt"
