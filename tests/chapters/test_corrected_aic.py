import pandas as pd

import logitchoice as lc
from logitchoice_book.chapters import corrected_aic


def results_of(n, strategy, **measures):
    runs = {"n": n, "seed": 1, "replicate": 0, "strategy": strategy}
    return lc.Results.from_runs(pd.DataFrame(runs | measures | {"notes": "", "error": ""}))


BIAS = results_of([50, 100], "full", aic=[2.0, 1.0], caic=[0.25, -0.1])


def test_the_shortfalls_are_those_at_one_size():
    assert corrected_aic.shortfalls(BIAS, 100) == (
        "With 100 rows, AIC falls short of its target by 1.00 in deviance, and corrected AIC by "
        "−0.10."
    )


def test_each_criterion_has_a_line():
    (axes,) = corrected_aic.bias_figure(BIAS).axes
    drawn = {line.get_label(): list(line.get_ydata()) for line in axes.lines[:2]}
    assert drawn == {"AIC": [2, 1], "Corrected AIC": [0.25, -0.1]}


def test_each_specificity_goes_with_its_criterion():
    results = results_of(50, ["aic", "aicc", "caic", "bic"], spec=[0.5, 0.6, 0.7, 0.8])
    text = corrected_aic.specificities(results, 50)
    assert text.endswith("is 0.70, against 0.50 for AIC, 0.60 for AICc and 0.80 for BIC.")
