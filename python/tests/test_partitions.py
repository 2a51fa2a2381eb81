"""Formulas and sweeps under Dask, and over an iterator of batches as Spark passes."""

import pickle
from typing import Any

import dask.dataframe as dd
import filldown
import pandas as pd
import pyarrow as pa
import pytest

RATES = {"rates": {"key": [1.0, 2.0], "rate": [10.0, 20.0]}}
FRAME = pd.DataFrame({"x": [1.0, 2.0, 1.0, 2.0]})


@pytest.mark.parametrize("text", ["A2*2", "SUM(A2:A2)", "VLOOKUP([@x],rates,2,FALSE)", "RAND()", "COLUMN()"])
def test_row_local_formulas(text: str) -> None:
    assert filldown.compile(text, tables=RATES).is_row_local(["x"])


@pytest.mark.parametrize(
    "text",
    ["A1", "A3", "$A$2", "SUM([x])", "SUM($A$2:A2)", "ROWS([x])", "ROW()", "ROW(A2)", "RAND()", "RANDBETWEEN(1,9)"]
    + ['INDIRECT("A2")', "OFFSET(A2,1,0)", "rates!A2", "@rates!A:A", "SUMIF(rates[key],1,A2)"],
)
def test_other_formulas_are_refused_for_batches(text: str) -> None:
    formula = pickle.loads(pickle.dumps(filldown.compile(text, tables=RATES, seed=1)))
    assert len(formula(FRAME)) == 4
    with pytest.raises(filldown.UsageFailure, match="partition"):
        next(formula(iter([pa.record_batch(FRAME)])))


def test_batches_get_their_columns(book: filldown.Workbook) -> None:
    batches = [pa.record_batch({"rate": [2.0]}), pa.record_batch({"rate": [5.0]})]
    formula = filldown.compile({"Sheet1!B1": "10/[@rate]"})
    for function in (formula, book.compile_sweep(["rate"], ["Sheet1!B1"])):
        assert pa.Table.from_batches(function(iter(batches))).to_pydict() == {"rate": [2, 5], "Sheet1!B1": [5, 2]}


@pytest.mark.parametrize("wrap", [lambda formula: formula, lambda formula: lambda part: formula(part)])
def test_dask_refuses_a_formula_that_reads_other_rows(wrap: Any) -> None:
    def total(text: str, partitions: int, **options: Any) -> float:
        function = wrap(filldown.compile(text, **options))
        return dd.from_pandas(FRAME, partitions).map_partitions(function, meta=("y", float)).compute().sum()

    assert total("VLOOKUP([@x],rates,2,FALSE)", 2, tables=RATES) == 60
    assert total("[@x]/SUM([x])", 1, whole_table=True) == pytest.approx(1)
    with pytest.raises(filldown.UsageFailure, match="partition"):
        total("[@x]/SUM([x])", 2)
