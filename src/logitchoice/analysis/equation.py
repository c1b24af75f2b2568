"""A fitted model written out, so that a reader can use it without this library."""

import numpy as np
import pandas as pd

from logitchoice.analysis.table import Table
from logitchoice.encoding import Encoding, as_pandas
from logitchoice.problem import Choice, Model


def equation(table: Table, choice: Choice | None) -> pd.DataFrame:
    """The intercept and each column of the chosen terms, with its value in a typical row.

    That row is made up, of each number's median and each factor's commonest level, so that a page
    which is passed on shows nobody's record. A model that has no coefficients gets no rows.
    """
    rows = []
    if choice is not None and isinstance(choice.model, Model):
        model, terms = choice.model, table.problem.terms
        levels = Encoding.learn(pd.DataFrame(as_pandas(table.X))).levels
        rows.append(("intercept", model.intercept, "", False, False, 1.0))
        used = set(choice.terms or ()) | set(terms.of_column[model.coef != 0].tolist())
        for term in sorted(used):
            name, forced = terms.names[term], term in table.keep
            columns = np.flatnonzero(terms.of_column == term)
            x = table.problem.x[:, columns]
            if term in levels:
                counts = np.append(len(x) - x.sum(), x.sum(axis=0))
                reference, *typical = (np.arange(len(counts)) == counts.argmax()).astype(float)
                rows.append((f"{name}[{levels[term][0]}]", 0.0, name, True, forced, reference))
            else:
                typical = np.quantile(x, 0.5, axis=0, method="lower")
            for column, value in zip(columns, typical, strict=True):
                rows.append((terms.columns[column], model.coef[column], name, False, forced, value))
    names = ["column", "coefficient", "term", "reference", "forced", "typical"]
    return pd.DataFrame(rows, columns=names).set_index("column")
