"""Turns the figures and tables that ``report.page`` shows into numbered ones, for ``{numref}``.

MyST-NB's own figure metadata is fixed before a cell runs, and our captions are computed.
"""

import base64
from typing import Any, ClassVar

from docutils import nodes
from sphinx import addnodes


class NumberedTable(nodes.container):
    """A caption and a table in raw HTML."""


class Renderer:
    """A MyST-NB plugin, named in pyproject.toml."""

    mime_priority_overrides: ClassVar[list[Any]] = []

    @staticmethod
    def handle_mime(renderer: Any, data: Any, inline: bool) -> list[nodes.Element] | None:
        about = data.output_metadata.get("logitchoice")
        if about is None:
            return None
        caption = nodes.caption("", about.get("caption", ""))
        if data.mime_type == "text/html":
            node: nodes.Element = NumberedTable(
                "", caption, nodes.raw("", data.string, format="html")
            )
        elif data.mime_type == "image/svg+xml":
            files = {"svg": data.string.encode(), "pdf": base64.b64decode(about["pdf"])}
            links = nodes.paragraph(classes=["downloads"])
            for suffix, content in files.items():
                path = renderer.write_file([f"{about['name']}.{suffix}"], content, overwrite=True)
                links += addnodes.download_reference("", suffix.upper(), reftarget=path)
            image = nodes.image(uri=links[0]["reftarget"], alt=about["alt"])
            node = nodes.figure("", image, caption, nodes.legend("", links))
        else:
            return []  # the picture and the caption that a notebook shows
        node["classes"] += ["result", "mathjax_ignore"]
        node["names"].append(about["name"])
        renderer.renderer.document.note_explicit_target(node)
        return [node]
