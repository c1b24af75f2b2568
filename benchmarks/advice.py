"""What following the recommended model loses, on real rows that it has not seen, and on noise."""

import numpy as np
from sklearn.metrics import roc_auc_score

import logitchoice as lc
from logitchoice.data.datasets import load

QUICK = {"strategies": ["ridge"], "jobs": 1}  # only the predictors matter here


def predictor(samples=40):
    credit, rng = load("credit"), np.random.default_rng(1)
    for rows in 200, 400, 800, 1200:
        gaps = []
        for _ in range(samples):
            own = rng.permutation(len(credit.y)) < rows
            X, y = credit.X[own], credit.y[own]
            if model := lc.analyse(X, y, **QUICK).model:
                links = (m.decision_function(credit.X[~own]) for m in (model, lc.Ridge().fit(X, y)))
                ours, ridge = (roc_auc_score(credit.y[~own], link) for link in links)
                gaps.append(ours - ridge)
        gap = f"{np.mean(gaps):+.4f} ({np.std(gaps) / len(gaps) ** 0.5:.4f})"
        yield {
            "table": f"credit, {rows:,} rows",
            "recommended": f"{len(gaps)} of {samples}",
            "C less ridge's": gap,
        }
    for rows, columns, rate in (100, 1, 0.5), (100, 5, 0.5), (300, 10, 0.2), (1000, 3, 0.03):
        tables = (
            (rng.standard_normal((rows, columns)), rng.random(rows) < rate) for _ in range(100)
        )
        wrong = sum(lc.analyse(*table, **QUICK).predictor is not None for table in tables)
        yield {"table": f"noise, {rows:,} × {columns}", "recommended": f"{wrong} of 100", "C": "–"}
