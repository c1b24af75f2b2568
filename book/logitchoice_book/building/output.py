"""Moving a finished build into the output folder, which may hold other people's files too."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from logitchoice.errors import InputError

FOLDERS = ("html", "results", "notebooks", "figures")
MANIFEST = ".logitchoice-files"  # what earlier builds wrote, and so all that may be replaced


def why_unwritable(folder: Path) -> str | None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return error.strerror
    return None


def claim(out: Path, files: Iterable[str]) -> None:
    """Refuse unless these files can be written without replacing anyone else's."""
    if reason := why_unwritable(out):
        raise InputError(f"Cannot write to {out}: {reason}. Choose another --out.")
    ours = _written(out)
    in_the_way = [name for name in FOLDERS if (out / name).is_file()]
    in_the_way += [name for name in files if name not in ours and (out / name).exists()]
    if (out / "html/_static/logitchoice.css").is_file() and (out / ".doctrees").is_dir():
        # These pages are this book's too, from a plain `jupyter-book build`.
        in_the_way = [name for name in in_the_way if not name.startswith("html/")]
    if in_the_way:
        raise InputError(
            f"{out / in_the_way[0]} was not written by logitchoice, so it will not be replaced. "
            "Move it, or choose another --out."
        )


def publish(stage: Path, out: Path) -> None:
    """Replace the old output by the new, or else leave all of the old in place."""
    new = _files(stage)
    claim(out, new)
    old = _written(out) & _files(out)
    # Whatever can fail for lack of space happens before the old output is touched.
    with tempfile.TemporaryDirectory(dir=out, prefix=".incoming-") as scratch:
        for name in {name.partition("/")[0] for name in new}:
            shutil.move(stage / name, scratch)
        _set_aside(out, sorted(old), Path(scratch))
        (out / MANIFEST).write_text("\n".join(sorted(new)), "utf-8")
        for name in new:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).replace(out / name)
    for name in old - new:
        with suppress(OSError):  # unless the folder is empty now
            (out / name).parent.rmdir()


def _set_aside(out: Path, names: list[str], scratch: Path) -> None:
    for number, name in enumerate(names):
        try:
            (out / name).replace(scratch / str(number))
        except OSError:  # as on Windows, while Excel has it open
            for earlier in range(number):
                (scratch / str(earlier)).replace(out / names[earlier])
            message = (
                f"{out / name} cannot be replaced. If it is open, close it and run this again."
            )
            raise InputError(message) from None


def _files(top: Path) -> set[str]:
    paths = [top / "book.pdf", *(path for folder in FOLDERS for path in (top / folder).rglob("*"))]
    return {path.relative_to(top).as_posix() for path in paths if path.is_file()}


def _written(out: Path) -> set[str]:
    manifest = out / MANIFEST
    return set(manifest.read_text("utf-8").splitlines()) if manifest.is_file() else set()
