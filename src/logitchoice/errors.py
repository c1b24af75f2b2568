"""The errors that users are meant to read."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """The data or a setting cannot be used; the message says why and what to do."""


class DegenerateSample(InputError):
    """These rows have too few of one class. A simulation counts a failed replicate, and goes on."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def did_you_mean(name: object, known: Collection[str]) -> str:
    """A sentence to append to a message, or nothing if no known name is near."""
    lower_case = {one.lower(): one for one in known}
    nearest = get_close_matches(str(name).lower(), lower_case, n=1)
    return f" Did you mean {lower_case[nearest[0]]!r}?" if nearest else ""


def one_of(name: str, value: object, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        choices, hint = ", ".join(allowed) or "(none)", did_you_mean(value, allowed)
        raise InputError(f"{name} must be one of {choices}, not {value!r}.{hint}")


def whole_number(name: str, value: object, low: int, high: int) -> None:
    valid = isinstance(value, Integral) and low <= int(value) <= high
    require(valid, f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
