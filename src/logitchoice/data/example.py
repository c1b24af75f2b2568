"""A small table of numbers and factors, for the book to use where a reader would use a file."""

import pandas as pd

from logitchoice.data.datasets import load


def credit_sample(rows: int = 800) -> pd.DataFrame:
    """The first clients in the credit data, with seven columns under plain names."""
    data = load("credit")
    X, y = data.X.head(rows), data.y.head(rows)
    schooling = {1: "graduate school", 2: "university"}
    return pd.DataFrame(
        {
            "age": X["AGE"],
            "sex": X["SEX"].map({1: "male", 2: "female"}),
            "education": X["EDUCATION"].map(schooling).fillna("other"),
            "limit": X["LIMIT_BAL"] / 10_000,
            "delay": X["PAY_0"].clip(lower=0),
            "bill": X["BILL_AMT1"] / 10_000,
            "paid": X["PAY_AMT1"] / 10_000,
            "default": y.map({0: "no", 1: "yes"}),
        }
    )
