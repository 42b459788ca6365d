"""Tables that come with typed columns: DataFrames and Parquet files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from cchains_core.errors import InputError
from cchains_core.formats.grids.grid import Grid, typed_grid
from cchains_core.formats.grids.limits import check_memory, check_shape
from cchains_core.formats.grids.sources import InputFile

PARQUET_MAGIC = b"PAR1"


def frame_grid(frame: pd.DataFrame, name: str = "DataFrame") -> Grid:
    """Open a DataFrame. Its index is a column like the others, unless it only counts the rows."""
    if frame.columns.nlevels > 1:
        raise InputError(f"{name} has several levels of column names; keep one.")
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        index = frame.index.to_frame(index=False).set_axis([n or "" for n in frame.index.names], axis=1)
        frame = pd.concat([index, frame.reset_index(drop=True)], axis=1)

    def rows() -> Iterator[Iterable[object]]:
        yield frame.columns
        for start in range(0, len(frame), 100):
            yield from frame.iloc[start : start + 100].to_numpy(object)

    return replace(typed_grid(name, rows, len(frame) + 1), frame=frame)


def parquet_grid(source: InputFile) -> Grid:
    """Open a Parquet file."""
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(source.bytes()))
        check_shape(source.name, file.metadata.num_rows, file.metadata.num_columns)
        check_memory(source.name, file.metadata.num_rows * file.metadata.num_columns)
        return frame_grid(file.read().to_pandas(), source.name)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is cut short or damaged; write the Parquet file again.") from error
