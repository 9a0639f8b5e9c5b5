"""Reading and writing Parquet."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tcrowd_desktop.domain.batch import Origin
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.exchange import limits
from tcrowd_desktop.exchange.formats.parquet_size import check_decoded_size
from tcrowd_desktop.exchange.grids import arrow_cells, text_of
from tcrowd_desktop.exchange.tables import Column, Records, Table


def read_parquet(name: str, data: bytes) -> Table | Records:
    origin = Origin(name, "row", typed=True)
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        facts = file.metadata
        limits.check_shape(name, facts.num_rows, facts.num_columns)
        column_names = [field.name for field in file.schema_arrow if "binary" not in str(field.type)]
        check_decoded_size(name, data, column_names)
        read = file.read(column_names)
        if any(pa.types.is_nested(each.type) for each in read.schema):
            return Records(origin, frozenset(read.column_names), list(enumerate(read.to_pylist(), 1)))
        cells = [arrow_cells(name, _unwrap_json(column)) for column in read.columns]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is damaged, or is not a Parquet file.") from error
    rows = np.arange(1, len(read) + 1)
    columns = [Column(n, v, named=not n.startswith("__index")) for n, v in zip(read.column_names, cells, strict=True)]
    return Table(origin, columns, rows, rows)


def _unwrap_json(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return column.cast(column.type.storage_type) if isinstance(column.type, pa.JsonType) else column


def write_parquet(parts: Iterable[pd.DataFrame], path: Path) -> None:
    tables = list(map(_table, parts))
    try:
        whole = pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException:  # numbers in one part, and labels in another
        mixed = {f.name for t in tables for f in t.schema if pa.types.is_string(f.type)}
        texts = [
            t.cast(pa.schema((f.name, pa.string() if f.name in mixed else f.type) for f in t.schema)) for t in tables
        ]
        whole = pa.concat_tables(texts, promote_options="permissive")
    pq.write_table(whole, path)


def write_splits(frame: pd.DataFrame, paths: Mapping[str, Path]) -> None:
    """By the column `split`, if there is one. All files get the same types, even where one has only empty lists."""
    whole = _table(frame.drop(columns="split", errors="ignore"))
    for name, path in paths.items():
        pq.write_table(whole.filter((frame["split"] == name).to_numpy()) if "split" in frame else whole, path)


def _table(frame: pd.DataFrame) -> pa.Table:
    return pa.table({str(name): _array(column) for name, column in frame.items()})


def _array(column: pd.Series) -> pa.Array:
    """A Parquet column has one type, so labels and numbers in one column are both written as text."""
    try:
        return pa.array(column.to_numpy() if column.dtype == object else column, from_pandas=True)
    except pa.ArrowException:
        return pa.array(["[]" if value == [] else text_of(value) or None for value in column], pa.string())
