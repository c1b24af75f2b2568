"""Programs that follow the README, docs and API page of 0.1.0.

numbers.json holds what they gave under that release, and results/ a small build of it.
"""

from math import log
from pathlib import Path

import pandas as pd
from sklearn.naive_bayes import GaussianNB

import logitchoice as lc
from logitchoice.data.preparing import prepare
from logitchoice.data.reading import read_table

INPUTS = Path(__file__).parents[1] / "inputs"


class FirstTerm:
    def choose(self, problem):
        return problem.ml_choice(frozenset({0}))


def estimates(*arguments):
    return lc.summarize(lc.simulate(*arguments))["estimate"].dropna().tolist()


def readme():
    X = pd.read_csv(INPUTS / "clinic.csv")
    y = X.pop("readmitted")
    kinds = lc.BestSubset, lc.UnivariateWald, lc.Stepwise, lc.Lasso, lc.Ridge, lc.FullModel
    coefficients = [value for kind in kinds for value in kind().fit(X, y).coef_]
    scores = lc.score_subsets(X, y, ["lrt", "aicc", "caic", "mdl"]).iloc[:, 1:].to_numpy()
    return [
        *coefficients,
        *scores.ravel(),
        *estimates(lc.Algorithm1(n=200), ["aic", "bic", lc.Lasso()], 200),
    ]


def extending():
    strict = lc.BestSubset(lambda model: model.deviance + 4 * model.k)
    return estimates(lc.Algorithm1(100), {"strict": strict, "first": FirstTerm()}, 50)


def input_files():
    data = prepare(read_table(INPUTS / "clinic-missing.csv"), "readmitted")
    return [len(data.treatment), len(data.y), int(data.y.sum()), data.X["bmi"].sum()]


def papers_designs():
    numbers = estimates(lc.Discrimination(10, 200, 0.9, 0.2), lc.METHODS, 20)
    for kind in None, "omitted", "probit", "cloglog", "squared":
        numbers += estimates(lc.Algorithm1(350, 0.6, 2, kind), lc.KARHUNEN[:6], 40, 3)
    return numbers


def your_design():
    covariates = {
        "age": lc.Normal(mean=60, sd=10),
        "pressure": lc.Normal(mean=130, sd=15),
        "smoker": lc.Binary(0.25),
        "ward": lc.Factor({"north": 0.5, "south": 0.3, "west": 0.2}),
    }
    effects = {"age": 0.05, "ward": {"west": 1.0}}
    design = lc.Design(300, covariates, effects, {("age", "pressure"): 0.5}, 0.2)
    own = lc.BestSubset(lambda model: model.deviance + 2 * model.k * log(log(model.n)))
    return estimates(design, {"aic": "aic", "own": own, "Naive Bayes": GaussianNB()}, 30)


def frontier():
    results = lc.study([lc.Algorithm1(100, true_terms=d) for d in (0, 1)], ["aic", "bic"], 300)
    lowest = lc.Frontier(results.where(n=100))
    numbers = [*results.mean("aic", "spec"), *results.difference("aic", "bic", "sens2")]
    return [*numbers, lowest.loss("bic", 2), *lowest.segments(3)["end"]]


EXAMPLES = readme, extending, input_files, papers_designs, your_design, frontier
