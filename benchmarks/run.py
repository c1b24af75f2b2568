"""Times logitchoice beside its peers, checks that the answers agree, and prints the ratios.

Usage: python benchmarks/run.py [SECTION ...]. Needs R with glmnet and jsonlite; skglm is timed if
it is installed. Run it on an otherwise idle machine.
"""

import os
import sys

os.environ |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}

import advice
import commands
import costs
import coverage_of_intervals
import fits
import large
import separation
import simulations

SECTIONS = {
    "lasso": fits.lasso,
    "ridge": fits.ridge,
    "stepwise": fits.stepwise,
    "subsets": fits.subsets,
    "separation": separation.compare,
    "simulations": simulations.against_r,
    "workers": simulations.workers,
    "large": large.calls,
    "costs": costs.estimates,
    "coverage": coverage_of_intervals.designs,
    "limit": coverage_of_intervals.limit,
    "advice": advice.predictor,
    "first": commands.first_command,
    "commands": commands.own_data,
    "build": commands.build,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"No section {unknown.pop()}. Choose from {', '.join(SECTIONS)}.")
    for name in sys.argv[1:] or SECTIONS:
        print(f"\n## {name}\n", flush=True)
        for number, row in enumerate(SECTIONS[name]()):
            if number == 0:
                print("|", " | ".join(row), "|\n|" + "---|" * len(row))
            cells = (
                f"{v:,.0f}" if v >= 100 else f"{v:.3g}"
                for v in row.values()
                if isinstance(v, float)
            )
            shown = (next(cells) if isinstance(v, float) else str(v) for v in row.values())
            print("|", " | ".join(shown), "|", flush=True)
