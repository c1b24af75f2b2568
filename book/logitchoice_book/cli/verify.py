"""The command that compares a build with the reference run."""

from pathlib import Path

import click

_SHOWN = 20


@click.command()
@click.option(
    "--out",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default="_build",
    show_default=True,
    help="The folder of the build.",
)
def verify(out: Path) -> None:
    """Compare a build's results with the reference run; exit with 1 if any disagree."""
    from logitchoice_book.papers.reference import compare_with_reference

    rows = compare_with_reference(out / "results")
    for status, count in rows["status"].value_counts().items():
        click.echo(f"{count:>4}  {status}")
    if len(wrong := rows[rows["status"] == "disagrees"]):
        click.echo(wrong.drop(columns="status").head(_SHOWN).to_string(index=False))
        raise click.ClickException(
            f"Values that disagree with the reference run: {len(wrong)}. Expect some if the build "
            "used --quick or other parameters."
        )
    if not rows["status"].eq("agrees").any():
        raise click.ClickException(f"{out} holds no recomputed result to compare.")
