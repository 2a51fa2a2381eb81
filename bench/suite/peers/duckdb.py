"""DuckDB, over its own tables, and to Arrow, which is its fastest way out. It may give the rows in any order."""

from collections.abc import Callable
from typing import Any

import duckdb
import pyarrow as pa

from suite.workloads import TIERS, WINDOW, Columns

LOOKUP = "select price from input left join t using (key)"
RUNNING = "select sum(a) over (rows unbounded preceding) from input"
WIDE = [f"n{index}" for index in range(100)]
QUERIES = {
    "arithmetic": "select a*b*(1-c) + if(a>50, d, 0) from input",
    "lookup": LOOKUP,
    "lookup-text": LOOKUP,
    "group": "select total from input join (select key, sum(b) total from input group by key) using (key)",
    "running": RUNNING,
    "rolling": f"select avg(a) over (rows between current row and {WINDOW - 1} following) from input",
    "rank": "select rank() over (order by a desc) from input",
    "text": "select upper(left(a, 3)) || '-' || b::decimal(18, 2)::text from input",
    "recurrence": RUNNING,
    "wide": f"select ({'+'.join(WIDE)}) / greatest({','.join(WIDE)}) from input",
    "phrases": "select if(b <> 'north' and length(c) > 6, id || '/' || d, left(e, 4)) from input",
    "long": "select d" + "".join(f"+if(a>{tier}, b*{tier}, c/{tier})" for tier in TIERS) + " from input",
}


def job(name: str, columns: Columns) -> Callable[[], Any] | None:
    if name not in QUERIES:
        return None
    connection = duckdb.connect()
    for table, data in {"input": columns.input, **columns.tables}.items():
        connection.register("given", pa.table(data))
        connection.execute(f"create table {table} as select * from given")
    return lambda: connection.sql(QUERIES[name]).to_arrow_table().column(0)
