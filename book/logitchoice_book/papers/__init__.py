"""The papers' published values, the reference run, and the rules by which claims are judged."""
