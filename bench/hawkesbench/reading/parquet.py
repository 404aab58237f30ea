"""A Parquet or Arrow file, or a folder of Parquet parts."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import dataset

from hawkesbench.errors import InputError
from hawkesbench.reading.cells import TEXT
from hawkesbench.reading.limits import require_bytes
from hawkesbench.reading.table import HEAD_ROWS, Table, numbered

# A file may hold far more rows than bytes. Each takes at least this many in memory.
_BYTES_A_ROW = 16


def open_parquet(files: list[Path], folder: Path | None = None, kind: str = "parquet") -> Table:
    """Subfolders of ``folder`` with names such as ``node=a`` give a column."""
    parts = dataset.dataset(
        [str(file.resolve()) for file in files],
        format=kind,
        partitioning=folder and dataset.HivePartitioning.discover(infer_dictionary=True),
        partition_base_dir=folder and str(folder.resolve()),
    )
    if len({frozenset(part.physical_schema.names) for part in parts.get_fragments()}) > 1:
        raise InputError("the Parquet parts do not all have the same columns")
    require_bytes(parts.count_rows() * _BYTES_A_ROW)
    names = [name for name in parts.schema.names if not name.startswith("__index_level_")]

    def load(places: list[int]) -> pd.DataFrame:
        try:
            return _frame(parts.to_table([names[place] for place in places], use_threads=False))
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{(folder or files[0]).name} cannot be read as Parquet: {error}") from None

    return Table(_frame(parts.head(HEAD_ROWS, columns=names, use_threads=False)), load)


def _frame(table: pa.Table) -> pd.DataFrame:
    texts = {pa.string(): TEXT, pa.large_string(): TEXT}
    return numbered(
        table.to_pandas(
            types_mapper=texts.get, date_as_object=False, ignore_metadata=True, split_blocks=True, self_destruct=True
        )
    )
