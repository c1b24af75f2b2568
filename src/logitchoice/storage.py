"""Cache files. One that is damaged reads as absent, and one that cannot be written is skipped."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from logitchoice import settings


def digest(*parts: object) -> str:
    """A name for whatever these parts determine."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


def read(path: Path) -> bytes | None:
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, content = stored[:32], stored[32:]
        if checksum == _checksum(path, content):
            return content
    return None


def write(path: Path, content: bytes) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(_checksum(path, content) + content)
        partial.replace(path)


def is_fresh(path: Path) -> bool:
    """Whether the file is there, and was not written before a --fresh run began."""
    return os.path.isfile(path) and os.path.getmtime(path) >= settings.fresh_since()
