"""From chapters to a book: papermill runs them, then jupyter-book renders them."""

OMITTED_FIGURE = "a figure that this run omits"  # in place of its number


class BuildError(RuntimeError):
    """A chapter or the site could not be built; the message holds the details."""
