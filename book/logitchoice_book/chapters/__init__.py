"""One module for each chapter: its figures, sentences and claims, as functions of its results."""
