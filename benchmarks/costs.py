"""Each strategy's estimate of its own cost, against the clock, on a seeded sample of tables."""

import numpy as np
from timing import seconds

import logitchoice as lc
from logitchoice.strategies.catalogue import CATALOGUE
from logitchoice.strategies.searches import Size

TABLES = 60
LONGEST = 3.0  # estimated seconds past which a fit is not timed


def random_table(rng):
    n, p = int(10 ** rng.uniform(1.8, 4.5)), int(10 ** rng.uniform(0.6, 2.7))
    x = rng.standard_normal((n, p)) + rng.uniform(0, 1) * rng.standard_normal((n, 1))
    real = min(rng.integers(0, 10), p)
    link = x[:, :real] @ rng.normal(0, 0.6, real) + rng.uniform(-2, 0)
    return x, link + rng.logistic(size=n) > 0


def measured(strategy):
    """The size of each table that the strategy can take, with its time."""
    rng = np.random.default_rng(0)
    for _ in range(TABLES):
        x, y = random_table(rng)
        size = Size(*x.shape, x.shape[1], not lc.Problem(x, y).full_fit.finite)
        if strategy.seconds(size) < LONGEST:
            try:
                yield size, seconds(lambda x=x, y=y: strategy.choose(lc.Problem(x, y)).model, 0.05)
            except lc.InputError:
                continue


def estimates():
    for entry in CATALOGUE.values():  # all first, since one may fall back on another's kernels
        entry.strategy.choose(lc.draw(lc.Algorithm1(100)).problem)
    for name, entry in CATALOGUE.items():
        pairs = [(entry.strategy.seconds(size), taken) for size, taken in measured(entry.strategy)]
        # A millisecond either way decides nothing.
        ratios = [(estimate + 1e-3) / (taken + 1e-3) for estimate, taken in pairs]
        low, middle, high = np.quantile(ratios, [0, 0.5, 1]).tolist()
        yield {
            "strategy": name,
            "tables": len(ratios),
            "least": low,
            "median": middle,
            "most": high,
        }
