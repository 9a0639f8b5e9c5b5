"""Checking the decoded size of a Parquet file against the limits, without holding its decoded columns.

The footer's byte counts are those of the encoded pages. Dictionary, run-length and delta encoding each let a few such
bytes stand for any number of values, so the size is estimated from the value counts and the lengths of the strings.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange import limits

_VALUE_BYTES = 8
# A file with a nested column is read as Python objects: a dict per row, and a list or dict per nested value.
_RECORD_BYTES, _CONTAINER_BYTES = 200, 64
_LIST_PATH_SEGMENTS = {"list", "element", "item", "key_value", "array", "bag"}
_BATCH_VALUES, _BATCH_BYTES, _MIN_DELTA_BATCH_ROWS = 1_000_000, 64_000_000, 8
_DICTIONARY_ENCODINGS = {"PLAIN_DICTIONARY", "RLE_DICTIONARY"}
_DELTA_ENCODINGS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}  # pyarrow cannot read these as dictionaries


@dataclass(frozen=True)
class _Chunk:
    """One leaf column of one row group."""

    group_index: int
    column_index: int
    row_count: int
    path: Sequence[str]
    schema: pq.ColumnSchema
    metadata: pq.ColumnChunkMetaData
    fixed_list_size: int  # the product of the sizes of the fixed-size lists around it

    @property
    def value_count(self) -> int:
        """A null fixed-size list is one value in the file, and `fixed_list_size` values in memory."""
        stored_count = max(self.metadata.num_values, 0)
        if self.fixed_list_size == 1:
            return stored_count
        if self.schema.max_repetition_level == 1:
            return max(stored_count, self.row_count * self.fixed_list_size)
        statistics = self.metadata.statistics
        null_count = statistics.null_count if statistics and statistics.has_null_count else stored_count
        return stored_count + null_count * self.fixed_list_size

    @property
    def bytes_per_value(self) -> int:
        """Without the characters of a string."""
        keys = [segment for segment in self.path[1:] if segment not in _LIST_PATH_SEGMENTS]
        container_count = len(keys) + max(self.schema.max_repetition_level - 1, 0)
        return max(self.schema.length, _VALUE_BYTES) + sum(map(len, keys)) + container_count * _CONTAINER_BYTES


def check_decoded_size(name: str, data: bytes, column_names: Sequence[str]) -> None:
    """Raise InputError if the columns `column_names` of the file `data` decode to too many cells or bytes."""
    file = pq.ParquetFile(pa.BufferReader(data))
    row_groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    limits.check(name, sum(group.total_byte_size for group in row_groups), limits.MAX_BYTES, "unpacked bytes")
    chunks = list(_iterate_chunks(file, set(column_names)))
    limits.check(name, sum(chunk.value_count for chunk in chunks), limits.MAX_CELLS, "cells")

    nested_count = sum(pa.types.is_nested(field.type) for field in file.schema_arrow if field.name in column_names)
    bytes_per_row = _RECORD_BYTES + nested_count * _CONTAINER_BYTES if nested_count else _VALUE_BYTES
    byte_count = sum(group.num_rows for group in row_groups) * bytes_per_row
    byte_count += sum(chunk.value_count * chunk.bytes_per_value for chunk in chunks)
    limits.check(name, byte_count, limits.MAX_BYTES, "unpacked bytes")

    dictionary_file = pq.ParquetFile(
        pa.BufferReader(data), metadata=file.metadata, read_dictionary=list(range(file.metadata.num_columns))
    )
    for chunk in chunks:
        for string_bytes in _measure_strings(name, chunk, file, dictionary_file):
            byte_count += string_bytes
            limits.check(name, byte_count, limits.MAX_BYTES, "unpacked bytes")


def _iterate_chunks(file: pq.ParquetFile, column_names: set[str]) -> Iterator[_Chunk]:
    fixed_list_sizes = [size for field in file.schema_arrow for size in _list_fixed_sizes(field.type)]
    for column_index, path in enumerate(file.reader.column_paths):
        if column_names.isdisjoint(accumulate(path, "{}.{}".format)):  # pyarrow selects by dotted prefix
            continue
        for group_index in range(file.num_row_groups):
            group = file.metadata.row_group(group_index)
            schema, metadata = file.schema.column(column_index), group.column(column_index)
            yield _Chunk(
                group_index, column_index, group.num_rows, path, schema, metadata, fixed_list_sizes[column_index]
            )


def _list_fixed_sizes(data_type: pa.DataType) -> list[int]:
    """`_Chunk.fixed_list_size` for each leaf of `data_type`."""
    data_type = getattr(data_type, "storage_type", data_type)
    children = [data_type.field(index).type for index in range(data_type.num_fields)]
    return [getattr(data_type, "list_size", 1) * size for child in children for size in _list_fixed_sizes(child)] or [1]


def _measure_strings(name: str, chunk: _Chunk, file: pq.ParquetFile, dictionary_file: pq.ParquetFile) -> Iterator[int]:
    """Yield the decoded byte count of the strings of `chunk`, a batch at a time."""
    if chunk.schema.physical_type != "BYTE_ARRAY":
        return
    encodings, encoded_bytes = set(chunk.metadata.encodings), max(chunk.metadata.total_uncompressed_size, 1)
    if encodings.isdisjoint({*_DICTIONARY_ENCODINGS, "DELTA_BYTE_ARRAY"}):
        yield encoded_bytes
        return
    if encodings.isdisjoint(_DELTA_ENCODINGS):
        reader, batch_rows = dictionary_file.reader, max(_BATCH_VALUES * chunk.row_count // (chunk.value_count or 1), 1)
    elif not chunk.schema.max_repetition_level:  # no string is longer than `encoded_bytes`
        reader, batch_rows = file.reader, max(_BATCH_BYTES // encoded_bytes, _MIN_DELTA_BATCH_ROWS)
    elif chunk.value_count * encoded_bytes <= limits.MAX_BYTES:
        reader, batch_rows = file.reader, max(chunk.row_count, 1)
    else:  # a batch is at least one row, and one row may hold all the strings
        raise InputError(
            f"{name} has delta-encoded lists of text in the column {quoted(chunk.path[0])}, which may unpack past the "
            f"limit of {limits.MAX_BYTES:,} bytes; save it with dictionary or plain encoding."
        )
    for batch in reader.iter_batches(batch_rows, [chunk.group_index], [chunk.column_index], use_threads=False):
        yield _count_string_bytes(batch.column(0))


def _count_string_bytes(array: pa.Array) -> int:
    """For an array with one leaf."""
    array = getattr(array, "storage", array)
    if pa.types.is_struct(array.type):
        return _count_string_bytes(array.field(0))
    if pa.types.is_nested(array.type):
        return _count_string_bytes(array.values)
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return array.nbytes
