"""The Sphinx extension that _config.yml loads, for settings that YAML cannot express."""

import os
import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

from logitchoice_book.building import OMITTED_FIGURE, addresses
from logitchoice_book.building.numbering import NumberedTable


def setup(app: Sphinx) -> dict[str, Any]:
    # A plain `jupyter-book build` would put the chapters' progress bars into the pages.
    os.environ.setdefault("TQDM_DISABLE", "1")
    app.add_config_value("logitchoice_one_chapter", False, "env")
    app.add_config_value("logitchoice_pdf", False, "env")
    app.add_enumerable_node(NumberedTable, "table")
    app.connect("missing-reference", name_absent_figure)
    app.connect("config-inited", configure)
    app.connect("doctree-resolved", unlink_absent_chapters)
    app.connect("html-page-context", launch_the_markdown_source, priority=900)
    return {"parallel_read_safe": True}


def configure(app: Sphinx, config: Config) -> None:
    config.myst_substitutions = addresses.substitutions(config.logitchoice_pdf)
    theme = config.html_theme_options
    address = addresses.repository() or ""
    if address.startswith(("https://github.com/", "https://gitlab.com/")):  # which the theme knows
        theme.update(repository_url=address, use_repository_button=True, use_source_button=True)
        theme["launch_buttons"]["binderhub_url"] = "https://mybinder.org"
    if config.logitchoice_one_chapter:
        config.suppress_warnings += ["ref", "myst.xref_missing"]


def unlink_absent_chapters(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """In a site of one chapter, links to the others become plain text."""
    if not app.config.logitchoice_one_chapter:
        return
    for link in list(doctree.findall(nodes.reference)):
        if "refid" in link and link["refid"] not in doctree.ids:
            link.replace_self(nodes.inline("", "", *link.children))


def name_absent_figure(app: Sphinx, env: object, link: Any, text: object) -> nodes.Text | None:
    """Under some settings a chapter has nothing to draw."""
    return nodes.Text(OMITTED_FIGURE) if link["reftype"] == "numref" else None


def launch_the_markdown_source(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    """Pages are rendered from .ipynb files, but the repository holds only their .md sources."""
    for group in context.get("header_buttons", []):
        if group.get("label") in ("launch-buttons", "source-buttons"):
            for button in group["buttons"]:
                button["url"] = re.sub(r"\.ipynb(\?|$)", r".md\1", button["url"])
