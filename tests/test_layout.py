"""The library's public names. import-linter holds the layers."""

from pathlib import Path

import logitchoice as lc

PACKAGE = Path(lc.__file__).parent


def test_every_public_name_is_on_the_api_page():
    page = (PACKAGE.parents[1] / "book" / "api.md").read_text("utf-8")
    for name in lc.__all__:
        assert getattr(lc, name) and (f":: {name}" in page or f"lc.{name}" in page), name
