"""Feature vectors that were computed elsewhere."""

import json
import math
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib import format as npy_format

from tcrowd_desktop.domain.arrays import Floats
from tcrowd_desktop.domain.batch import frame
from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.domain.import_choices import ImportChoices
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.values import fold, natural_order
from tcrowd_desktop.domain.wording import quoted
from tcrowd_desktop.exchange import limits, sources
from tcrowd_desktop.exchange.opening import plain_table, read_file
from tcrowd_desktop.exchange.tables import Records
from tcrowd_desktop.kinds.numbers.parsing import column_numbers

MOST_DIMENSIONS = 16_384
_KEYS = ("item", "id", "key", "task")
_FORM = "a column `item`, and then a column per number or one column of lists"


def from_frame(table: pd.DataFrame) -> tuple[list[object], Floats]:
    """The items' keys, and a vector for each."""
    key = next((name for wanted in _KEYS for name in table if str(name).strip().lower() == wanted), None)
    if key is None or table.shape[1] < 2 or not len(table):
        raise InputError(f"Feature vectors need {_FORM}.")
    rest = table.drop(columns=key)
    try:
        cells = rest.iloc[:, 0] if rest.shape[1] == 1 else rest.to_numpy(float)
        vectors = [json.loads(cell) if isinstance(cell, str) else cell for cell in cells]
    except ValueError, TypeError, RecursionError:
        raise InputError(f"Feature vectors need {_FORM}, and nothing else.") from None
    return list(table[key]), checked(vectors)


def checked(vectors: object) -> Floats:
    try:
        matrix = np.asarray(vectors, float)
    except ValueError, TypeError:
        raise InputError("Feature vectors are lists of numbers, all of one length.") from None
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or not 0 < matrix.shape[1] <= MOST_DIMENSIONS:
        raise InputError(f"Give one feature vector per item, of 1 to {MOST_DIMENSIONS:,} numbers.")
    if not (fine := (np.abs(matrix) < 1e15).all(axis=1)).all():
        raise InputError(f"Vector {fine.argmin() + 1:,} has a blank, a text, or a number that is too large.")
    return matrix.astype(np.float32)


def read_table(path: Path) -> tuple[list[object], Floats]:
    """From any table that an import reads."""
    files = sources.gather([path], as_items=False).tables
    if len(files) != 1:
        raise InputError(f"Feature vectors come in one table, with {_FORM}.")
    found = read_file(files[0], ImportChoices(), Progress())[0]
    if isinstance(found.rows, Records):
        return from_frame(pd.DataFrame([record for _, record in found.rows.rows]))
    table = plain_table(found)
    columns = [column for column in table.columns if column.named and column.filled.any()]
    rows = np.any([column.filled for column in columns], axis=0)
    cells = {column.name: column.values[rows] for column in sorted(columns, key=lambda each: natural_order(each.name))}
    numbers = [name for name in cells if fold(name) not in _KEYS and not str(cells[name][0]).startswith("[")]
    return from_frame(frame(cells | {name: column_numbers(cells[name]) for name in numbers}))


def read_arrays(path: Path) -> tuple[list[object], Floats]:
    """From a NumPy .npz file with the arrays `item` and `vector`."""
    try:
        _check_array_sizes(path)
        with np.load(path, allow_pickle=False) as arrays:
            return arrays["item"].tolist(), checked(arrays["vector"])
    except InputError:  # a ValueError, with a more specific message
        raise
    except OSError as error:
        raise InputError(f"{quoted(path.name)} cannot be read: {error.strerror}.") from error
    except (KeyError, ValueError, TypeError, *sources.ZIP_FAULTS):
        raise InputError(f"{quoted(path.name)} needs the arrays `item`, of texts or numbers, and `vector`.") from None


def _check_array_sizes(path: Path) -> None:
    """Reject compressed arrays that decode to more than `limits.MAX_BYTES`, from their headers alone."""
    byte_count = 0
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.removesuffix(".npy") in ("item", "vector"):
                with archive.open(member) as file:
                    is_version_1 = npy_format.read_magic(file) == (1, 0)
                    read_header = npy_format.read_array_header_1_0 if is_version_1 else npy_format.read_array_header_2_0
                    shape, _, dtype = read_header(file)
                byte_count += abs(math.prod(shape)) * max(dtype.itemsize, np.dtype(np.float32).itemsize)
    if byte_count > 4 * path.stat().st_size:  # an uncompressed file may have any size
        limits.check(path.name, byte_count, limits.MAX_BYTES, "unpacked bytes")
