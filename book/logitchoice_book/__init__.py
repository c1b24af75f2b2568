"""What only the book needs: its pages, verdicts, build and commands. See docs/architecture.md."""
