"""The strategies, applied once to a reader's table."""

from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import joblib

from logitchoice import settings
from logitchoice.data.preparing import Prepared
from logitchoice.encoding import to_problem
from logitchoice.errors import InputError, one_of, require
from logitchoice.labels import NOTES
from logitchoice.own.separation import separation_note
from logitchoice.problem import Choice
from logitchoice.strategies.catalogue import CATALOGUE, KARHUNEN
from logitchoice.strategies.searches import BestSubset, Size

T = TypeVar("T")
DEFAULT_STRATEGIES = (*KARHUNEN, "caic", "step_ml", "step_bic")
LONGEST_FIT = 600  # estimated seconds, for a strategy that the reader names
_NAMED_EFFORT = 12.5  # gives an exact search about a minute
PAST_THE_LIMIT = "With this many terms and rows it would take too long: over ten minutes a fit."
NOT_BY_DEFAULT = "With this many terms and rows it would take too long, unless you ask for it."
INDEPENDENT_ROWS = (
    "Tests and criteria treat rows as independent. If the rows of a group are alike, they keep too "
    "many terms, above all those that are constant within groups."
)


def side_by_side(work: Callable[[str], T], names: Collection[str]) -> dict[str, T]:
    """Each name's result. Kernels release the GIL; more than four at once would cost memory."""
    with ThreadPoolExecutor(min(joblib.effective_n_jobs(settings.jobs()), 4)) as pool:
        return dict(zip(names, pool.map(work, names), strict=True))


def by_reason(left_out: dict[str, str]) -> dict[str, list[str]]:
    """The strategies that each reason left out."""
    reasons = dict.fromkeys(left_out.values())
    return {reason: [name for name in left_out if left_out[name] == reason] for reason in reasons}


class Analysis:
    """Every limit here follows from sizes and counts of work, never a clock, so results repeat."""

    def __init__(
        self, data: Prepared, names: Iterable[str] | None = None, seed: int = 1, model: str = "",
        baselines: Iterable[str] = (),
    ) -> None:  # fmt: skip
        """Without ``names``, the usual strategies and the ``baselines``. ``model`` joins either."""
        self.data, self.seed, self.asked = data, seed, list(dict.fromkeys(names or ()))
        self.named = [*self.asked, model] if model else self.asked
        for name in self.named:
            require(".py" not in name, "A strategy from a file works only in `logitchoice run`.")
            one_of("A strategy for a table", name, CATALOGUE)
        self.problem = problem = to_problem(data.X, data.y, data.groups)
        wide = ["forward"] if problem.p >= problem.n else []
        usual = [] if self.asked else [*DEFAULT_STRATEGIES, *wide, *baselines]
        self.names = list(dict.fromkeys([*usual, *self.named]))
        self.keep = problem.terms.find(data.keep)
        rarer = min(problem.events, problem.n - problem.events)
        size = Size(problem.n, problem.p, len(problem.terms.names) - len(self.keep), False)
        separated = rarer < 3 * problem.p if size.one_fit > 2 else not problem.full_fit.finite
        self.size = size._replace(separated=separated)
        self.events_per_parameter = rarer / problem.p
        self.lasso_seconds = CATALOGUE["lasso"].strategy.seconds(self.size)

    @cached_property
    def notes(self) -> list[str]:
        problem, notes = self.problem, list(self.data.notes)
        if self.size.one_fit < 2:
            notes += separation_note(problem)
        if self.events_per_parameter < 10:
            notes.append("With fewer than 10 events per parameter, expect unstable choices.")
        if problem.p >= problem.n:
            notes.append("Stepwise search depends on the columns' order here; forward does not.")
        if problem.groups is not None:
            notes.append(INDEPENDENT_ROWS)
        return notes

    def adapt(self, strategy: Any, named: bool = False) -> Any:
        """A strategy with this table's kept terms and seed, and with no regard for units."""
        wanted = {"keep": self.data.keep, "random_state": self.seed, "standardise": True}
        # Several searches run in turn, so each gets less time than it would if it were named.
        wanted["effort"] = _NAMED_EFFORT if named else min(max(self.problem.n / 20_000, 0.06), 1.0)
        return replace(strategy, **{k: v for k, v in wanted.items() if hasattr(strategy, k)})

    def _attempt(self, name: str) -> Choice | str:
        """One strategy's choice on all the rows, or why it has none."""
        strategy = self.adapt(CATALOGUE[name].strategy, name in self.named)
        allowed = max(20, 3 * self.lasso_seconds)
        if isinstance(strategy, BestSubset):
            allowed = max(0.5, 50 * self.lasso_seconds)
        if name in self.named:
            allowed = LONGEST_FIT
        counts_its_work = getattr(strategy, "has_bound", False)  # and stops when that runs out
        if not counts_its_work and strategy.seconds(self.size) >= allowed:
            return PAST_THE_LIMIT if name in self.named else NOT_BY_DEFAULT
        try:
            return strategy.choose(self.problem)
        except InputError as error:
            return str(error)

    @cached_property
    def _attempts(self) -> dict[str, Choice | str]:
        return side_by_side(self._attempt, self.names)

    @property
    def choices(self) -> dict[str, Choice]:
        return {name: one for name, one in self._attempts.items() if isinstance(one, Choice)}

    @property
    def not_run(self) -> dict[str, str]:
        return {name: one for name, one in self._attempts.items() if isinstance(one, str)}

    def terms(self, choice: Choice) -> list[str]:
        return [self.problem.terms.names[term] for term in sorted(choice.terms or ())]

    @property
    def fallbacks(self) -> dict[str, list[str]]:
        """The sentence of each note that a choice carries, with the strategies that carry it."""
        return {
            sentence: names
            for note, sentence in NOTES.items()
            if (names := [name for name, choice in self.choices.items() if note in choice.notes])
        }
