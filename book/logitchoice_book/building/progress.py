"""Chapters' progress bars belong on the terminal, not in the pages."""

import re
import sys
import time
from dataclasses import dataclass

from tqdm import tqdm

# One redraw of a tqdm bar, up to its "[00:01<00:09, 3it/s]"; a wiped line; a move of the cursor.
REDRAW = re.compile(r"\r([^\r\n]*?\[\d+:\d\d[^\]\r\n]*\]) *|\r *(?=[\r\n]|$)|\x1b\[A")
SECONDS_BETWEEN_LOG_LINES = 10


def tell(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def without_progress(stderr: str) -> str:
    return REDRAW.sub("", stderr).strip()


@dataclass
class Relay:
    """Stands in for a chapter's stderr, and passes on the latest state of its progress bar."""

    chapter: str
    bar: tqdm
    logged_at: float = 0

    def write(self, text: str) -> None:
        if states := [state for state in REDRAW.findall(text) if state]:
            status = f"{self.chapter}: {re.sub(r'[|].*[|]', '', states[-1]).strip()}"
            if not self.bar.disable:
                self.bar.set_postfix_str(status)
            elif time.time() > self.logged_at + SECONDS_BETWEEN_LOG_LINES:
                self.logged_at = time.time()
                tell(status)

    def flush(self) -> None:
        pass
