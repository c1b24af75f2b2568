"""The commands that build the book: build, run and chapters."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PDF = click.option("--pdf", is_flag=True, help="Also write book.pdf. Needs Chromium or Chrome.")
JOBS = click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Worker processes.  [default: one for each core]",
)
OPTIONS = [
    PDF,
    click.option("--quick", is_flag=True, help="Use few replicates, for a first look."),
    click.option("--fresh", is_flag=True, help="Ignore cached results."),
    JOBS,
    click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help="Set a parameter to a YAML value, as in 'sample_sizes=[77,230]'. May be repeated.",
    ),
    click.option("--parameters", "file", type=FILE, help="A YAML file of values; --set wins."),
    click.option("--scheduler", metavar="ADDRESS", help="Run replicates on this dask cluster."),
]


def shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def render(chapter: str | None, values: Mapping[str, Any], out: Path, **options: Any) -> Path:
    """Render a chapter (None for all) with these parameter values, and return its page.

    The values are plain Python values. The options are the fields of `building.build.Options`.
    """
    from logitchoice_book.building.build import Options, build

    return build(out, values, Options(**options), only=chapter)


@click.command()
@click.option("--out", type=FOLDER, default="_build", show_default=True, help="Output folder.")
@shared_options
def build(out: Path, assignments: list[str], file: Path | None, **options: Any) -> None:
    """Run every chapter and build the book.

    A value given with --set goes to every chapter that has the parameter.
    """
    from logitchoice_book.building.parameters import read_settings

    render(None, read_settings(assignments, file), out, **options)


@click.command()
@click.argument("chapter")
@click.option("--out", type=FOLDER, help="Output folder.  [default: _runs/CHAPTER]")
@shared_options
def run(
    chapter: str, out: Path | None, assignments: list[str], file: Path | None, **options: Any
) -> None:
    """Rerun one chapter, apart from the full book."""
    from logitchoice_book.building.parameters import read_settings

    name = Path(chapter).name.removesuffix(".md")  # book/methods.md is understood too
    render(name, read_settings(assignments, file), out or Path("_runs", name), **options)


@click.command()
def chapters() -> None:
    """List the chapters and their parameters, with defaults."""
    from logitchoice_book.sources import read_chapters

    for chapter in read_chapters().values():
        click.secho(chapter.name, bold=True)
        for name, default in chapter.defaults.items():
            setting = f"{name}={json.dumps(default, separators=(',', ':'))}"
            click.echo(f"  {setting:<32}  {chapter.meanings[name]}".rstrip())
        if chapter.needs:
            click.echo(f"  It also runs, and takes the parameters of, {', '.join(chapter.needs)}.")
