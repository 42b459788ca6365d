"""AnnData's h5ad files, as scanpy writes them: samples in the rows of X, described by obs and var."""

import io
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from cchains_core.cohort.logs import BASES
from cchains_core.cohort.notes import Note
from cchains_core.cohort.scale import Stated
from cchains_core.errors import InputError
from cchains_core.formats.expression import headings
from cchains_core.formats.expression.about_samples import column_called, entries_from
from cchains_core.formats.expression.measurements import Measurements
from cchains_core.formats.expression.reading_options import DataOptions
from cchains_core.formats.grids.grid import cell_text
from cchains_core.formats.grids.limits import check_memory, check_shape
from cchains_core.formats.grids.sources import InputFile

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"


def read_h5ad(source: InputFile, options: DataOptions) -> Measurements:
    """Read the matrix X, with the groups in obs and the symbols in var."""
    import h5py

    try:
        with h5py.File(io.BytesIO(source.bytes())) as file:
            if not all(isinstance(file.get(part), h5py.Group) for part in ("obs", "var")) or "X" not in file:
                raise InputError(
                    f"{source.name} lacks X, obs or var; write it as h5ad with a recent anndata."
                )
            values = _matrix(source.name, file["X"])
            (samples, obs), (genes, var) = _frame(file["obs"]), _frame(file["var"])
            known = _log(file["uns/log1p"]) if "uns/log1p" in file else Stated()
        if values.shape != (len(genes), len(samples)):
            raise ValueError("X does not fit obs and var")
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, IndexError, RuntimeError) as error:
        raise InputError(f"{source.name} is cut short or damaged; write the h5ad file again.") from error
    if options.genes_in == "rows":  # the rows of X
        values, samples, obs, genes, var = np.ascontiguousarray(values.T), genes, var, samples, obs
    symbols = column_called(var, (*headings.SYMBOL, "featurename"))
    if symbols is None and (ids := column_called(var, ("geneids", *headings.STABLE_ID))) is not None:
        genes, symbols = ids, genes
    entries, _ = entries_from(samples.to_pylist(), obs, source.name, options)
    notes = (Note("Format: h5ad, of which X is used."),)
    table = Measurements(
        name=source.name, values=values, genes=genes, symbols=symbols, entries=entries, notes=notes
    )
    return table.with_entries(format_scale=known)


def _matrix(name: str, x: Any) -> NDArray[np.float64]:
    """Return X turned round, so that genes are in rows."""
    shape = tuple(map(int, x.shape if hasattr(x, "shape") else x.attrs["shape"]))
    check_shape(name, *shape)
    check_memory(name, shape[0] * shape[1])
    if hasattr(x, "shape"):
        return np.ascontiguousarray(x[()].T, np.float64)
    from scipy import sparse

    kind = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}[x.attrs["encoding-type"]]
    matrix = kind((x["data"][()], x["indices"][()], x["indptr"][()]), shape, np.float64)
    matrix.check_format()
    return matrix.T.toarray(order="C")


def _frame(group: Any) -> tuple[pa.StringArray, dict[str, pa.StringArray]]:
    """Return the index and the columns of obs or var, as text."""
    index = group.attrs["_index"]
    columns = {name: pa.array(_texts(group, name)) for name in group.attrs["column-order"]}
    return pa.array(_texts(group, index)), columns


def _texts(group: Any, name: str) -> list[str]:
    item = group[name]
    if hasattr(item, "dtype"):
        if "categories" not in item.attrs:
            return [x.decode() if isinstance(x, bytes) else cell_text(x) for x in item[()].tolist()]
        codes, categories = item, _texts(group["__categories"], name)  # as anndata 0.7 wrote them
    elif "categories" in item:
        codes, categories = item["codes"], _texts(item, "categories")
    else:
        return ["" if gap else x for x, gap in zip(_texts(item, "values"), item["mask"][()], strict=True)]
    return [categories[code] if code >= 0 else "" for code in codes[()].tolist()]


def _log(record: Any) -> Stated:
    """Return the transform that scanpy's log1p records. With no base, it is the natural log."""
    base = record["base"][()] if "base" in record and record["base"].shape == () else np.e
    return next((Stated(scale, log_offset=1) for scale in BASES if np.isclose(BASES[scale], base)), Stated())
