"""The computed sentence of the chapter on a reader's own design."""

from logitchoice.studies.results import Results
from logitchoice_book.text.words import labels


def winners(results: Results) -> str:
    return (
        "Counting results within Monte Carlo error as level, exactly the true terms are found most "
        f"often by **{labels(results.best('sens1'))}**, and new patients are ranked best by "
        f"**{labels(results.best('gini'))}**."
    )
