"""Formulas of the kinds that people write, called from Python on a Polars frame, beside Polars' own expressions."""

import datetime
import functools
from collections.abc import Callable
from typing import TypeAlias

import filldown
import numpy as np
import polars as pl
from polars import col, lit, when

from suite.measure import Failed, best_ms
from suite.peers import polars
from suite.report import COLUMNS, Figure
from suite.settings import Settings
from suite.workloads import STANDARD, UNTUNED, check_column, run_columns, sizes_of

PRODUCTS = pl.DataFrame({"sku": [f"SKU-{each:05}" for each in range(800)], "cost": np.linspace(1, 80, 800)})
BANDS = pl.DataFrame({"from": [0.0, 50, 200, 500, 900], "rate": [0.0, 0.02, 0.05, 0.08, 0.1]})

PRICE, UNITS, REBATE, SOLD, EMAIL, NOTE = map(col, ["price", "units", "rebate", "sold", "email", "note"])
GROWTH = 1 + PRICE / 120_000

Query: TypeAlias = pl.Expr | Callable[[pl.LazyFrame], pl.LazyFrame]

FORMULAS: dict[str, tuple[str, Query]] = {
    "rounded net": ("ROUND([@price]*[@units]*(1-[@rebate]),2)", (PRICE * UNITS * (1 - REBATE.fill_null(0))).round(2)),
    "blank or ratio": ('IF([@rebate]="","",[@price]/[@rebate])', PRICE / REBATE),
    "grades": (
        'IF([@price]>900,"top",IF([@price]>500,"high",IF([@price]>100,"middle","low")))',
        when(PRICE > 900)
        .then(lit("top"))
        .when(PRICE > 500)
        .then(lit("high"))
        .when(PRICE > 100)
        .then(lit("middle"))
        .otherwise(lit("low")),
    ),
    "either region": (
        'IF(OR([@region]="North",[@region]="East"),[@price]*0.9,[@price])',
        when(col("region").is_in(["North", "East"])).then(PRICE * 0.9).otherwise(PRICE),
    ),
    "z-score": ("([@price]-AVERAGE([price]))/STDEV([price])", (PRICE - PRICE.mean()) / PRICE.std()),
    "payment": ("PMT([@price]/120000,[@units],-1000)", 1000 * (GROWTH - 1) / (1 - GROWTH**-UNITS)),
    "end of month": ("EOMONTH([@sold],0)", SOLD.dt.month_end()),
    "year and quarter": (
        'YEAR([@sold])&"-Q"&ROUNDUP(MONTH([@sold])/3,0)',
        pl.format("{}-Q{}", SOLD.dt.year(), SOLD.dt.quarter()),
    ),
    "month as text": ('TEXT([@sold],"yyyy-mm")', SOLD.dt.strftime("%Y-%m")),
    "share of group": ("[@price]/AVERAGEIFS([price],[store],[@store])", PRICE / PRICE.mean().over("store")),
    "two keys": ("SUMIFS([price],[region],[@region],[sku],[@sku])", PRICE.sum().over("region", "sku")),
    "duplicates": ("COUNTIF([email],[@email])", pl.len().over(EMAIL)),
    "nth order": ("COUNTIF($C$2:C2,C2)", pl.int_range(1, pl.len() + 1).over("customer")),
    "cost or zero": (
        "IFERROR(INDEX(Products[cost],MATCH([@sku],Products[sku],0)),0)",
        lambda orders: orders.join(PRODUCTS.lazy(), on="sku", how="left", maintain_order="left").select(
            col("cost").fill_null(0)
        ),
    ),
    "band": (
        "VLOOKUP([@price],Bands,2,TRUE)",
        lit(BANDS["rate"]).gather(lit(BANDS["from"]).search_sorted(PRICE, "right") - 1),
    ),
    "domain": ('MID([@email],FIND("@",[@email])+1,99)', EMAIL.str.slice(EMAIL.str.find("@", literal=True) + 1)),
    "mentions": ('ISNUMBER(SEARCH("urgent",[@note]))', NOTE.str.contains("(?i)urgent").fill_null(False)),
    "cleaned": (
        'UPPER(SUBSTITUTE([@email],"."," "))',
        EMAIL.str.replace_all(".", " ", literal=True).str.to_uppercase(),
    ),
    "label": ('[@customer]&" ("&[@region]&")"', pl.format("{} ({})", "customer", "region")),
    "note or default": (
        'IF([@note]="","none",LEFT([@note],20))',
        when(NOTE.is_null()).then(lit("none")).otherwise(NOTE.str.head(20)),
    ),
    "one address": ('[@email]="first.last7@example7.com"', EMAIL == "first.last7@example7.com"),
    "trimmed": ("TRIM([@customer])", col("customer").str.strip_chars()),
    "joined row": (
        'TEXTJOIN(", ",TRUE,[@region],[@note])',
        pl.concat_str("region", NOTE, separator=", ", ignore_nulls=True),
    ),
    "over the median": ("[@price]-MEDIAN([price])", PRICE - PRICE.median()),
    "share of a region": (
        '[@price]/SUMIF([region],"North",[price])',
        PRICE / PRICE.filter(col("region") == "North").sum(),
    ),
    "weekly total": ("SUM(H2:H8)", PRICE.reverse().rolling_sum(7, min_samples=1).reverse()),
    "monthly high": ("MAX(H2:H31)", PRICE.reverse().rolling_max(30, min_samples=1).reverse()),
    "moving median": ("MEDIAN(H2:H22)", PRICE.reverse().rolling_median(21, min_samples=1).reverse()),
    "moving covariance": (
        "IFERROR(COVARIANCE.S(G2:G61,H2:H61),0)",
        pl.rolling_cov(col("units").reverse(), PRICE.reverse(), window_size=60, min_samples=2).reverse().fill_null(0),
    ),
    "correlation": ("[@price]*CORREL([units],[price])", PRICE * pl.corr("units", PRICE)),
    "row median": ("MEDIAN(F2:I2)", pl.concat_list("store", "units", PRICE, REBATE).list.median()),
    "row count": (
        'COUNTIF(F2:I2,">50")',
        pl.sum_horizontal(col("store", "units", "price", "rebate") > 50),
    ),
    "last in the row": ('LOOKUP(2,1/(F2:I2<>""),F2:I2)', pl.coalesce(REBATE, PRICE)),
    "present value": (
        "NPV([@rebate],F2:H2)",
        pl.sum_horizontal(
            col(name) / (1 + REBATE.fill_null(0)) ** period
            for period, name in enumerate(["store", "units", "price"], 1)
        ),
    ),
    "moving rebate": ("SUM(I2:I51)", REBATE.fill_null(0).reverse().rolling_sum(50, min_samples=1).reverse()),
}


def orders(rows: int) -> pl.DataFrame:
    """Texts from five to nearly all different, and from 4 to 80 bytes. Some rebates and most notes are blank."""
    draw = np.random.default_rng(3)
    words = np.array("please call before delivery Urgent gift wrap leave at the back door invoice to follow".split())

    def sometimes(values: pl.Series, share: float) -> pl.Series:
        return values.scatter(np.flatnonzero(draw.random(rows) > share), None)

    return pl.DataFrame(
        {
            "region": draw.choice(["North", "South", "East", "West", "Overseas territories"], rows),
            "sku": [f"SKU-{each:05}" for each in draw.integers(1000, size=rows)],
            "customer": [f"Customer number {each}" for each in draw.integers(rows // 20, size=rows)],
            "email": [f"first.last{each}@example{each % 50}.com" for each in draw.integers(3 * rows, size=rows)],
            "note": sometimes(pl.Series([" ".join(each) for each in draw.choice(words, (rows, 9)).tolist()]), 0.3),
            "store": draw.integers(5000, size=rows),
            "units": draw.integers(1, 60, size=rows),
            "price": draw.uniform(1, 1000, rows),
            "rebate": sometimes(pl.Series(draw.uniform(0.01, 0.3, rows)), 0.8),
            "sold": np.datetime64(datetime.date(2020, 1, 1)) + draw.integers(2000, size=rows),
        }
    )


def check_series(theirs: pl.Series, ours: pl.Series) -> None:
    if not theirs.is_null().equals(ours.is_null()):
        raise Failed("Polars and filldown have different blanks")
    check_column("Polars", theirs.drop_nulls(), ours.drop_nulls())


def run(settings: Settings) -> None:
    report = settings.report
    note = "Milliseconds, from a Polars frame to a Polars series."
    report.table("Frames", note, "workload", "rows", "filldown", "Polars", "against Polars")

    def compare(name: str, rows: int, ours: Callable[[], pl.Series], theirs: Callable[[], pl.Series]) -> None:
        mine, peer = best_ms(ours), best_ms(theirs)
        report.row(name, rows, mine, peer, Figure(peer / mine, COLUMNS))

    for name in settings.chosen(STANDARD + UNTUNED):
        if name not in polars.EXPRESSIONS and not name.startswith("lookup"):
            continue
        rows = sizes_of(settings, name)[-1]
        with report.attempt(name, rows):
            columns = run_columns(settings, name, rows)[1]
            formula, work = filldown.compile(columns.formula, tables=columns.tables), polars.job(name, columns)
            assert work
            ours = functools.partial(formula, pl.DataFrame(columns.input))
            check_column("Polars", work(), ours())
            compare(name, rows, ours, work)

    table = orders(settings.rows(1_000_000))
    for name in settings.chosen(FORMULAS):
        text, query = FORMULAS[name]
        plan = table.lazy().select(query) if isinstance(query, pl.Expr) else query(table.lazy())
        with report.attempt(name, len(table)):
            ours = functools.partial(filldown.compile(text, tables={"Products": PRODUCTS, "Bands": BANDS}), table)
            check_series(plan.collect().to_series(), ours())
            compare(name, len(table), ours, lambda plan=plan: plan.collect().to_series())  # type: ignore[misc]
