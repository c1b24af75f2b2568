"""Values that users set are understood, or refused with a way forward."""

import ast

import pytest

from logitchoice.errors import InputError
from logitchoice_book.building.parameters import check, read_settings, values_for
from logitchoice_book.sources import Chapter, read_chapters

SOURCE = """---
logitchoice: {quick: {replicates: 5}}
---
# Study

```{code-cell} ipython3
:tags: [parameters]
replicates = 1000  # datasets in each cell
sample_sizes = [
    100,
    200,
]  # rows in a dataset
label = "φ"  # a heading
```
"""


@pytest.fixture
def study():
    return Chapter("study", SOURCE)


def test_defaults_and_meanings_are_read(study):
    assert study.defaults == {"replicates": 1000, "sample_sizes": [100, 200], "label": "φ"}
    assert list(study.meanings.values()) == [
        "datasets in each cell",
        "rows in a dataset",
        "a heading",
    ]


def test_papermill_injects_and_records_the_changed_values_as_text(study):
    label = "a'\"\nimport os # ``` {x} 日本"
    notebook = study.with_values({"sample_sizes": [77], "label": label, "replicates": 1000})
    _, defaults, injected = notebook.cells
    variables = {}
    exec(injected.source, {}, variables)
    assert (
        variables
        == notebook.metadata.papermill.parameters
        == {"sample_sizes": [77], "label": label}
    )
    assert defaults.source == study.notebook.cells[1].source


def test_set_beats_the_file_which_beats_quick(study, tmp_path):
    file = tmp_path / "values.yml"
    file.write_text("replicates: 30\nlabel: file\n")
    values = read_settings(["label=a=b", "sample_sizes=[77,230]"], file)
    assert values_for([study], values, quick=True) == {
        "study": {"replicates": 30, "label": "a=b", "sample_sizes": [77, 230]}
    }
    assert values_for([study], {}, quick=True) == {"study": study.defaults | {"replicates": 5}}
    assert values_for([study], {}, quick=False) == {"study": study.defaults}


def test_a_misspelt_name_gets_the_nearest(study):
    with pytest.raises(InputError, match="Did you mean 'replicates'"):
        values_for([study], {"replicats": 10}, quick=False)


@pytest.mark.parametrize(
    ("name", "value", "default", "expected"),
    [
        ("replicates", "1e4", 10, 10000),
        ("replicates", None, None, None),
        ("sample_sizes", 77, [100], [77]),
        ("effect", -1, 0.5, -1.0),
        ("strategies", "bic", ["aic"], ["bic"]),
        ("alpha", "1e-3", 0.05, 0.001),
        ("keep", "age", [], ["age"]),
        ("group", "ward", None, "ward"),
        ("exhaustive", "false", True, False),
        ("strategies", ["bic", "step_ml"], ["aic"], ["bic", "step_ml"]),
    ],
)
def test_accepted(name, value, default, expected):
    assert repr(check(name, value, default)) == repr(expected)


@pytest.mark.parametrize(
    ("name", "value", "default", "message"),
    [
        ("replicates", 1, 10, "from 2 to 10,000,000"),
        ("replicates", None, 10, "whole number"),
        ("bias_replicates", 2.5, 10, "whole number from 2"),
        ("seed", True, 1, "whole number"),
        ("seed", 10**400, 1, "whole number"),
        ("sample_sizes", [100, 5], [100], "from 20"),
        ("sample_sizes", [100, 100], [100], "none twice"),
        ("sample_sizes", [], [100], "at least one"),
        ("sample_sizes", [[100]], [100], "plain values"),
        ("effect", float("nan"), 0.5, "from -20"),
        ("strategies", ["laso"], ["aic"], "Did you mean 'lasso'"),
        ("datasets", ["iris"], ["wdbc"], "one of credit"),
        ("alpha", "small", 0.05, "a number"),
        ("exhaustive", "maybe", True, "true or false"),
    ],
)
def test_refused(name, value, default, message):
    with pytest.raises(InputError, match=message):
        check(name, value, default)


@pytest.mark.parametrize("assignment", ["replicates", "sample_sizes=[77,"])
def test_a_malformed_assignment_is_refused(assignment):
    with pytest.raises(InputError):
        read_settings([assignment])


@pytest.mark.parametrize("level", ["yes", "No", "010", "1.50", "2020-01-01"])
def test_a_level_stays_as_it_was_typed(level):
    assert check("event", read_settings([f"event={level}"])["event"], None) == level


@pytest.mark.parametrize("chapter", read_chapters().values(), ids=lambda chapter: chapter.name)
def test_the_book_obeys_its_own_rules(chapter):
    values_for([chapter], chapter.quick | chapter.defaults, quick=True)
    assert all(chapter.meanings.values()) and set(chapter.quick) <= set(chapter.defaults)
    for cell in (cell for cell in chapter.notebook.cells if cell.cell_type == "code"):
        assigned = set(assigned_names(ast.parse(cell.source)))
        if "parameters" in cell.metadata.get("tags", []):
            assert assigned == set(chapter.defaults)  # papermill passes over a line with two "="
        else:  # a rerun is known by its parameters' values, so no cell may reuse their names
            assert not assigned & set(chapter.defaults)


def assigned_names(node):
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from assigned_names(child)
