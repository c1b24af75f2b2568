"""Which model suits one table, and how far the answer can be trusted."""
