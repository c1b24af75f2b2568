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
    """Compare a build's values and verdicts with the reference run; exit with 1 if any disagree."""
    from logitchoice_book.papers.reference import compare_verdicts, compare_with_reference

    results = out / "results"
    compared = {"values": compare_with_reference(results), "verdicts": compare_verdicts(results)}
    faults = []
    for kind, rows in compared.items():
        for status, count in rows["status"].value_counts().items():
            click.echo(f"{count:>4}  {status}" + (" (verdicts)" if kind == "verdicts" else ""))
        if len(wrong := rows[rows["status"] == "disagrees"]):
            click.echo(wrong.drop(columns="status").head(_SHOWN).to_string(index=False))
            faults.append(
                f"{kind.capitalize()} that disagree with the reference run: {len(wrong)}."
            )
    if faults:
        advice = "Expect some if the build used --quick, another seed or other parameters."
        raise click.ClickException(" ".join([*faults, advice]))
    if not compared["values"]["status"].eq("agrees").any():
        raise click.ClickException(f"{out} holds no recomputed result to compare.")
