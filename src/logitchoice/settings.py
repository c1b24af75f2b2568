"""Settings that reach chapters and workers through the environment."""

import hashlib
import os
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent


def cache_folder() -> Path:
    """Where compiled kernels, downloads and finished replicates are kept."""
    return Path(os.environ.get("LOGITCHOICE_CACHE") or platformdirs.user_cache_dir("logitchoice"))


def kernel_folder() -> Path:
    """numba checks only a kernel's own file for changes, so all of them name the folder."""
    made_by = f"{version('numba')}-{sys.implementation.cache_tag}"
    return cache_folder() / "kernels" / f"{source_digest('fitting/*.py')}-{made_by}"


def jobs() -> int:
    """The number of worker processes; -1 means one for each core."""
    return int(os.environ.get("LOGITCHOICE_JOBS") or -1)


def scheduler() -> str | None:
    """The address of a dask scheduler to run replicates on, if any."""
    return os.environ.get("LOGITCHOICE_SCHEDULER") or None


def offline() -> bool:
    """Whether downloads are switched off."""
    return os.environ.get("LOGITCHOICE_OFFLINE", "") not in ("", "0")


def fresh_since() -> float:
    """Cached results older than this Unix time are ignored."""
    return float(os.environ.get("LOGITCHOICE_FRESH_SINCE") or 0)


@cache
def source_digest(*patterns: str, but: tuple[str, ...] = (), folder: Path = PACKAGE) -> str:
    """A fingerprint of the folder's files that match the glob patterns, ``but`` not these."""
    left_out = {path for pattern in but for path in folder.glob(pattern)}
    paths = sorted({path for pattern in patterns for path in folder.glob(pattern)} - left_out)
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:16]
