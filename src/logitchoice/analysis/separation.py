"""Which terms keep a model from having finite coefficients."""

import numpy as np

from logitchoice.labels import listed
from logitchoice.problem import Problem

_NAMED = 10


def separation_note(problem: Problem) -> list[str]:
    """A sentence that names the terms which separate the classes, if any do."""
    fit = problem.full_fit
    if fit.finite:
        return []
    if fit.rank == problem.n:
        return [
            "With at least as many columns as rows, the data are separated whatever the outcome."
        ]
    names, involved = problem.terms.names, sorted(problem.terms_of(fit.which))
    culprits = [term for term in involved if not problem.ml_fit(problem.columns([term])).finite]
    how = ""
    if not culprits:  # no term does it alone: name those along which the fit runs off
        moving = np.abs(fit.step) > 0.01 * np.abs(fit.step[1:]).max()
        moving[0] = True
        culprits, how = sorted(problem.terms_of(fit.which[moving])), " together"
    culprits_named = listed((names[term] for term in culprits), most=_NAMED)
    return [
        f"Separation: some or all outcomes are predicted perfectly by {culprits_named}{how}. "
        "Maximum likelihood then has no finite estimate, standard error or p-value."
    ]
