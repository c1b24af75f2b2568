"""Code that one chapter alone needs lives in that chapter."""

from logitchoice.building.chapters import read_chapter


def defined_in(chapter, name):
    """A function or class, from running just the cell that defines it."""
    cells = read_chapter(chapter).notebook.cells
    (source,) = (
        c.source for c in cells if f"def {name}(" in c.source or f"class {name}:" in c.source
    )
    exec(source, namespace := {"__name__": __name__})
    return namespace[name]
