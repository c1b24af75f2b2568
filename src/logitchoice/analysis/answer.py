"""What an analysis found, and the few sentences that sum it up."""

import html
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from logitchoice.analysis.planted import Mistakes
from logitchoice.labels import label, listed
from logitchoice.studies.results import Results

Quote = Callable[[str], str]
_MOST_NAMED = 10


@dataclass(frozen=True, repr=False, eq=False)
class Answer:
    """What :func:`analyse` returns. A table that could not be computed has no rows.

    Attributes:
        event: The outcome's value that counts as the event.
        predictor: ``"ridge"`` or ``"lasso"``, or ``None`` if neither beats the event rate.
        model: That strategy, or the one that you named as ``model``, as an estimator fitted to all
            the rows; or ``None``.
        model_name: The name of the strategy in ``model``.
        equation: Its ``coefficient`` for each column, and the column's value in a ``typical`` row.
        calibration: Its ``predicted`` and ``observed`` risks, in groups of held-out rows.
        validation: Each strategy's held-out scores, as ``comparison.csv`` has them.
        selector: The strategy that chose the terms.
        selected: The terms that it keeps, with those in ``keep``.
        odds_ratios: What :func:`odds_ratios` gives for that choice.
        steps: For each column, a round change that its odds ratio reads well for.
        choices: Whether each strategy keeps each term.
        stability: In what share of the splits it does.
        planted: The :class:`~logitchoice.analysis.planted.Mistakes` that the strategies made on
            planted effects; or ``None``, as when there are groups.
        notes: Sentences on the table, and on any fall-back.
        not_run: The reason for each strategy that is absent from all the results, or from some.
        experiments: The :class:`Results` of the ``"splits"`` and of the ``"planted"`` datasets,
            which count their failures and fall-backs.
    """

    rows: int
    event: Any
    events: int
    events_per_parameter: float
    groups: int | None
    keep: list[str]
    predictor: str | None
    model: Any
    model_name: str | None
    equation: pd.DataFrame
    calibration: pd.DataFrame
    validation: pd.DataFrame
    selector: str | None
    selected: list[str]
    odds_ratios: pd.DataFrame
    steps: pd.Series
    choices: pd.DataFrame
    stability: pd.DataFrame
    planted: Mistakes | None
    notes: list[str]
    not_run: dict[str, str]
    experiments: dict[str, Results]

    @property
    def supported(self) -> list[str]:
        """The selected terms that have a column whose widened interval excludes 1."""
        ratios = self.odds_ratios
        clear = (ratios["selected_low"] > 1) | (ratios["selected_high"] < 1)
        return list(ratios.loc[clear, "term"].unique())

    @property
    def supports_a_list(self) -> bool | None:
        """Whether ``selector`` finds most planted terms, with little noise; None if not tested."""
        if self.planted is None or self.selector not in self.planted.by_strategy.index:
            return None
        return self.selector in self.planted.useful

    def summary(self, quote: Quote = str) -> list[tuple[str, str]]:
        """The findings, each as a headline and its evidence. ``quote`` marks up your names."""
        findings = [self._on_predicting(quote)]
        if self.model_name not in (None, self.predictor):
            findings.append(self._on_the_named_model(quote))
        if self.selector:
            findings.append(self._on_the_terms(quote))
        if self.selector and self.planted and self.supports_a_list is not None:
            findings.append(self._on_the_list(self.selector, self.planted, quote))
        return findings

    def _on_predicting(self, quote: Quote) -> tuple[str, str]:
        if self.predictor:
            evidence = f"{self._keeps(self.predictor, quote)} {self._scores(self.predictor)}"
            name = "the lasso" if self.predictor == "lasso" else self.predictor
            return f"To predict, use {name}.", evidence
        why = "Neither ridge nor the lasso clearly beats giving every row the event rate."
        if not self.validation.index.isin(["ridge", "lasso"]).any():
            why = "There are too few rows, events or groups to tune a model and score it."
        return "To predict, we can recommend nothing.", why

    def _on_the_named_model(self, quote: Quote) -> tuple[str, str]:
        name = str(self.model_name)
        evidence = f"{self._keeps(name, quote)} {self._scores(name)}"
        return f"The equation is that of {quote(label(name))}, as asked.", evidence.strip()

    def _keeps(self, name: str, quote: Quote) -> str:
        if name not in self.choices:
            return ""
        return f"It keeps {self._terms(self.choices.index[self.choices[name]], quote)}."

    def _terms(self, terms: Sequence[str], quote: Quote) -> str:
        if len(terms) == len(self.choices) > 3:
            return f"all {len(terms):,} terms"
        if len(terms) > _MOST_NAMED:
            return f"{len(terms):,} terms"
        marked = [quote(term) + (" (forced in)" if term in self.keep else "") for term in terms]
        return listed(marked) if marked else "no term"

    def _scores(self, name: str) -> str:
        if name not in self.validation.index:
            return "It could not be scored on held-out rows."
        own = self.validation.loc[name]
        text = (
            f"On held-out rows its C-statistic, the chance of ranking an event above a non-event, "
            f"is {own['c_statistic']:.3f} (95% interval {own['c_low']:.3f} to {own['c_high']:.3f})."
        )
        if own["explained"] <= 0:
            text += " Its probabilities are no better than giving every row the event rate."
        return text

    def _on_the_terms(self, quote: Quote) -> tuple[str, str]:
        selector = quote(label(self.selector))
        keeps = (
            f"To choose terms we use {selector}, which keeps {self._terms(self.selected, quote)}."
        )
        if self.odds_ratios["low"].isna().all():
            why = "There are too few rows, events or groups for intervals that allow for that."
            return "The data cannot confirm any term.", f"{keeps} {why}"
        widened = "widened for the choice" + (" and for the groups" if self.groups else "")
        ratios = self.odds_ratios.dropna(subset="selected_low")
        doubtful = [term for term in ratios["term"].unique() if term not in self.supported]
        if doubtful:
            keeps += (
                f" For {self._terms(doubtful, quote)}, the interval of the odds ratio includes 1, "
                f"once it is {widened}."
            )
        elif self.selected and self.selected == self.supported:
            keeps = (
                f"That is what {selector} keeps, and each has an odds ratio whose interval "
                f"excludes 1, even when {widened}."
            )
        return f"The data support {self._terms(self.supported, quote)}.", keeps

    def _on_the_list(self, name: str, planted: Mistakes, quote: Quote) -> tuple[str, str]:
        rates, by_term = planted.by_strategy.loc[name], planted.by_term.loc[name]
        effects = "one effect" if planted.real == 1 else f"{planted.real} effects"
        evidence = (
            f"We planted {effects} at a time in these rows, with an odds ratio of "
            f"{math.exp(abs(planted.effect)):.2g} per standard deviation or level. "
            f"{quote(label(name))} missed {rates['misses']:.0%} of them (Monte Carlo error "
            f"{rates['misses_mcse']:.1%}), and kept {rates['noise']:.2f} noise terms on average."
        )
        if not self.supports_a_list:
            evidence += " So a term that is absent here may well matter."
            return "The data cannot support a list of all the terms that matter.", evidence
        hidden = by_term.index[by_term["misses"] - by_term["mcse"] > 0.5]
        if len(hidden):
            evidence += (
                f" But it missed an effect of {self._terms(hidden, quote)} more often than not."
            )
            return "The choice would find most real terms, but not all kinds.", evidence
        return "The choice would find most real terms.", evidence

    def _heading(self) -> str:
        return (
            f"There are {self.rows:,} rows. The event, {self.event}, is in {self.events:,} of them."
        )

    def __repr__(self) -> str:
        return "\n\n".join([self._heading(), *map(" ".join, self.summary()), *self.notes])

    def _repr_html_(self) -> str:
        findings = [f"<li><b>{lead}</b> {rest}</li>" for lead, rest in self.summary(html.escape)]
        ratios = self.odds_ratios.to_html(max_rows=40, float_format="{:.4g}".format, na_rep="")
        notes = [f"<p>{html.escape(note)}</p>" for note in self.notes]
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(self._heading())}</p>'
            f"<ul>{''.join(findings)}</ul>{ratios}{''.join(notes)}</div>"
        )
