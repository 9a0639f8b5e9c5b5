"""Small Parquet and NumPy files that decode to more than the limits."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.exchange import limits, vectors
from tcrowd_desktop.exchange.formats.parquet import read_parquet

DELTA = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
MAX_BYTES, MAX_CELLS = 1_000_000, 100_000


def encode_parquet(column, **options):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"value": column}), buffer, compression="zstd", **options)
    return buffer.getvalue()


def repeat_text(count, length=1000, data_type=None):
    return pa.array(["x" * length] * count, data_type)


def wrap_in_list(values):
    return pa.ListArray.from_arrays([0, len(values)], values)


# Each case builds a column from a scale: 1 is far within the limits above, and 200 is past them.
CASES = {
    "dictionary": (lambda scale: repeat_text(10 * scale), {}),
    "row groups": (lambda scale: repeat_text(10 * scale), {"row_group_size": 500}),
    "categorical": (lambda scale: repeat_text(10 * scale).dictionary_encode(), {}),
    "large string": (lambda scale: repeat_text(10 * scale, data_type=pa.large_string()), {}),
    "json": (lambda scale: repeat_text(10 * scale, data_type=pa.json_()), {}),
    "delta": (lambda scale: repeat_text(10 * scale), DELTA),
    "list of strings": (lambda scale: wrap_in_list(repeat_text(10 * scale)), {}),
    "list of delta strings": (lambda scale: wrap_in_list(repeat_text(10 * scale)), DELTA),
    "list of lists": (lambda scale: wrap_in_list(wrap_in_list(repeat_text(10 * scale))), {}),
    "struct": (lambda scale: pa.array([{"id": 1, "text": "x" * 1000}] * 10 * scale), {}),
    "struct keys": (lambda scale: wrap_in_list(pa.array([{"k" * 1000: 1}] * 10 * scale)), {}),
    "map": (lambda scale: pa.array([[("k", "x" * 1000)] * 10 * scale], pa.map_(pa.string(), pa.string())), {}),
    "run of numbers": (lambda scale: wrap_in_list(pa.array(np.zeros(1000 * scale, np.int8))), {}),
    "many rows": (lambda scale: pa.array(np.zeros(400 * scale, bool)), {}),
    "many records": (lambda scale: pa.array([[]] * 50 * scale, pa.list_(pa.int8())), {}),
    "null vectors": (lambda scale: pa.array([None] * scale, pa.list_(pa.float32(), 1000)), {}),
    "list of null vectors": (lambda scale: wrap_in_list(pa.array([None] * scale, pa.list_(pa.float32(), 1000))), {}),
}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", MAX_BYTES)
    monkeypatch.setattr(limits, "MAX_CELLS", MAX_CELLS)


@pytest.mark.parametrize("case", CASES)
def test_file_past_a_limit_is_rejected_before_it_is_read(small_limits, monkeypatch, case):
    build_column, options = CASES[case]
    data = encode_parquet(build_column(200), **options)
    assert len(data) < MAX_BYTES / 10
    monkeypatch.setattr(pq.ParquetFile, "read", lambda *_: pytest.fail("The file was decoded."))
    with pytest.raises(InputError, match=r"a\.parquet .*past the limit"):
        read_parquet("a.parquet", data)


@pytest.mark.parametrize("case", CASES)
def test_file_within_the_limits_is_read(small_limits, case):
    build_column, options = CASES[case]
    column = build_column(1)
    table = read_parquet("a.parquet", encode_parquet(column, **options))
    if pa.types.is_nested(column.type):
        assert [record["value"] for _, record in table.rows] == column.to_pylist()
    else:
        assert list(table.columns[0].values) == [str(value).lower() for value in column.to_pylist()]


def test_one_long_string_among_short_ones_is_counted_once(small_limits):
    texts = ["x" * 100_000, *["cat"] * 10_000]
    assert list(read_parquet("a.parquet", encode_parquet(pa.array(texts))).columns[0].values) == texts


def test_parquet_feature_vectors_past_the_limit_are_rejected(small_limits, tmp_path):
    matrix = pa.FixedSizeListArray.from_arrays(np.zeros(200 * 1000, np.float32), 1000)
    pq.write_table(pa.table({"item": np.arange(200), "vector": matrix}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="past the limit"):
        vectors.read_table(tmp_path / "a.parquet")


def test_only_compressed_numpy_vectors_are_limited(small_limits, tmp_path):
    arrays = {"item": np.arange(300), "vector": np.ones((300, 1000), np.float32)}
    np.savez(tmp_path / "plain.npz", **arrays)
    np.savez_compressed(tmp_path / "compressed.npz", **arrays)
    assert np.array_equal(vectors.read_arrays(tmp_path / "plain.npz")[1], arrays["vector"])
    with pytest.raises(InputError, match="past the limit"):
        vectors.read_arrays(tmp_path / "compressed.npz")


def test_numpy_header_with_a_huge_shape_is_rejected(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive, archive.open("item.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**12,)})
    with pytest.raises(InputError, match="past the limit"):
        vectors.read_arrays(tmp_path / "a.npz")


MEASURE_PEAK_MEMORY = """
import pathlib, sys, pyarrow
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.exchange.formats.parquet import read_parquet
try:
    read_parquet("a.parquet", pathlib.Path(sys.argv[1]).read_bytes())
except InputError as error:
    print(pyarrow.default_memory_pool().max_memory(), error)
"""


@pytest.mark.slow
@pytest.mark.parametrize("is_nested", [False, True])
def test_real_limit_is_enforced_in_bounded_memory(tmp_path, is_nested):
    column = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["x" * 100_000])
    options = {"store_schema": False, "write_statistics": False}
    (path := tmp_path / "a.parquet").write_bytes(
        encode_parquet(wrap_in_list(column) if is_nested else column, **options)
    )
    assert path.stat().st_size < 7000
    output = subprocess.check_output([sys.executable, "-c", MEASURE_PEAK_MEMORY, path], text=True)
    peak_bytes, message = output.split(" ", 1)
    assert "past the limit of 1,000,000,000 unpacked bytes" in message
    assert int(peak_bytes) < 20_000_000
