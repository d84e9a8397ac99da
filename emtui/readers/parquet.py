"""A Parquet file, through the optional PyArrow."""

import io

from emtui.core.errors import InputError
from emtui.core.table import Table
from emtui.readers import file_bytes
from emtui.readers.reading import Reading

_MOST_CELLS = 500_000_000


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and data.endswith(b"PAR1")


def read_parquet(data: bytes, name: str, reading: Reading) -> Table:
    from emtui.readers.frames import as_read, as_table

    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f"{name} is a Parquet file, which needs the extra `parquet`; install emtui[parquet] "
            "(or pyarrow beside emtui), or save the table as CSV"
        ) from None
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        file_bytes.check_count(rows, file_bytes.MAX_ROWS, "rows", name)
        file_bytes.check_count(rows * width, _MOST_CELLS, "cells", name)
        columns = file.read(use_threads=False)
    except pyarrow.ArrowException, OSError, UnicodeError:
        raise file_bytes.not_a_table(name, "a damaged Parquet file") from None
    return as_read(as_table(columns, name, copy=True), reading)
