"""PyTorch Geometric `Data` objects with raw texts, and the `.pt` files that hold them."""

import pickle
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from gcb.errors import GraphError
from gcb.readers.formats.files import opening
from gcb.readers.table import DECLARED_DIRECTION, Tables, cell_text, table_of
from gcb.wording import listed

_TEXTS = ("raw_texts", "raw_text", "texts", "text")
_IDS = ("ids", "id", "node_ids", "node_id")
_CLASS_NAMES = ("label_names", "label_name", "class_names", "classes")
_TYPE_NAMES = ("edge_type_names", "relation_names")


def read_tables(path: Path) -> Tables:
    """Nothing in the file is run: only tensors, arrays and PyG's containers are rebuilt."""
    with opening(path, "a PyTorch file"), warnings.catch_warnings(action="ignore"):
        allowed = _allowed_globals()
        # Leaving the context forgets its entries, even those that others had registered.
        extra = [item for item in allowed if item not in torch.serialization.get_safe_globals()]
        try:
            with torch.serialization.safe_globals(extra):
                data = torch.load(path, map_location="cpu", weights_only=True)
        except pickle.UnpicklingError as error:
            culprit = re.search(r"GLOBAL ([\w.]+)", str(error))
            raise GraphError(
                f"{path.name} holds {culprit[1] if culprit else 'something'} beyond tensors, "
                "arrays and a PyG Data object, and loading that could run code. If you trust the "
                "file, load it yourself and pass the object to Graph.from_pyg."
            ) from None
        return pyg_tables(data, path.name)


def _allowed_globals() -> list[Any]:
    from torch_geometric.data.data import Data, DataEdgeAttr, DataTensorAttr
    from torch_geometric.data.storage import GlobalStorage

    rebuilders = [np.empty(0).__reduce__()[0], np.int64(0).__reduce__()[0]]
    return [
        *(Data, DataEdgeAttr, DataTensorAttr, GlobalStorage, np.ndarray, np.dtype),
        *{type(np.dtype(code)) for code in "?bBhHiIlLqQefdUSO"},
        *(
            (function, f"numpy.{core}.multiarray.{getattr(function, '__name__', '')}")
            for function in rebuilders
            for core in ("core", "_core")  # as NumPy 1 and NumPy 2 name it
        ),
    ]


def pyg_tables(data: object, name: str) -> Tables:
    """A `Data` object's lists and vectors as columns."""
    fields = _fields(data, name)
    texts = next((key for key in _TEXTS if key in fields), None)
    sized = [fields[key] for key in (texts, "y", "x") if key in fields]
    if not sized or not any(_holds_strings(fields[key]) for key in fields.keys() - _CLASS_NAMES):
        raise GraphError(
            f"{name} has no raw_texts, only {listed(fields, 20)}. GCB reads the nodes' words, not "
            "feature vectors: set raw_texts to a list with one string for each node."
        )
    size = len(sized[0])
    if "y" in fields and len(fields["y"]) != size:
        raise GraphError(
            f"{name} has {size:,} texts but {len(fields['y']):,} labels in y. Give each node one "
            "of each."
        )

    columns, notes = {"id": pd.Series(np.arange(size))}, []
    for key, value in fields.items():
        if re.fullmatch(r"(train|val|valid|test)_masks?", key):
            columns[key], splits = _first_mask(value, size)
            notes += [f"{name} has {splits} splits; the first is used."] * (splits > 1)
        elif not _is_special(key) and _is_column(value, size):
            role = "text" if key == texts else "id" if key in _IDS else key
            cells = value.tolist() if isinstance(value, torch.Tensor) else list(value)
            if role != "text" or key == texts:
                columns[role] = pd.Series(cells, dtype=object)
    if "y" in fields:
        columns["label"] = pd.Series(_labels(fields), dtype=object)

    # Edges count nodes from 0, whatever ids the nodes have.
    position = "id" if not fields.keys() & _IDS else "index"
    columns.setdefault(position, pd.Series(np.arange(size)))
    edges = _edges(fields, name)
    nodes = table_of(name, pd.DataFrame(columns), "node")
    return Tables(nodes, table_of(name, edges, "edge"), tuple(dict.fromkeys(notes)), position)


def _fields(data: object, name: str) -> dict[str, Any]:
    # A data set saves (data, slices), and some save a list of one graph.
    if isinstance(data, tuple) and len(data) in (2, 3) and not data[1]:
        data = data[0]
    elif isinstance(data, tuple) and len(data) in (2, 3) and isinstance(data[1], dict):
        data = data[0] if all(len(cuts) == 2 for cuts in data[1].values()) else data
    elif isinstance(data, list) and len(data) == 1:
        data = data[0]
    if any(kind.__name__ == "Data" for kind in type(data).__mro__):
        data = vars(data).get("_store", vars(data))  # PyG 1 had no store
    if not isinstance(data, Mapping):
        raise GraphError(
            f"{name} is a {type(data).__name__}, not one PyG Data object. Pass or save a single "
            "graph with one kind of node, and with raw_texts, y and edge_index."
        )
    return {str(key): value for key, value in data.items() if value is not None}


def _holds_strings(value: object) -> bool:
    is_sequence = isinstance(value, list | tuple | np.ndarray | pd.Series)
    return is_sequence and any(isinstance(item, str) for item in value)  # type: ignore[attr-defined]


def _is_special(key: str) -> bool:
    return key in (*_CLASS_NAMES, *_TYPE_NAMES, "x", "y") or key.startswith("edge_")


def _is_column(value: Any, size: int) -> bool:
    is_flat = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    return is_flat and len(value) == size


def _array(value: Any) -> NDArray[Any]:
    return np.asarray(value.detach().cpu() if isinstance(value, torch.Tensor) else value)


def _first_mask(value: Any, size: int) -> tuple[pd.Series, int]:
    """Several splits come as a list of masks, or as the columns of a matrix."""
    splits = 1
    if isinstance(value, list | tuple) and len(value) and _array(value[0]).ndim:
        value, splits = value[0], len(value)
    mask = _array(value)
    if mask.ndim == 2:
        mask, splits = mask[:, 0], mask.shape[1]
    if len(mask) != size or mask.max(initial=0) > 1:  # the nodes' positions instead
        mask = np.isin(np.arange(size), mask)
    return pd.Series(mask.astype(np.int8)), splits


def _names_in(fields: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, str]:
    names = next((fields[key] for key in keys if key in fields), ())
    pairs = names.items() if isinstance(names, Mapping) else enumerate(names)
    return {cell_text(number): cell_text(title) for number, title in pairs}


def _labels(fields: Mapping[str, Any]) -> list[str]:
    y = _array(fields["y"])
    name_of = _names_in(fields, _CLASS_NAMES)

    def named(label: object) -> str:
        text = cell_text(label)
        return "" if re.fullmatch(r"-\d+", text) else name_of.get(text, text)

    if y.ndim == 2 and y.shape[1] > 1:
        return [cell_text([named(label) for label in np.flatnonzero(row > 0)]) for row in y]
    return list(map(named, y.ravel().tolist()))


def _edges(fields: Mapping[str, Any], name: str) -> pd.DataFrame:
    """In PyG every edge is directed, and an undirected one is listed both ways."""
    edges = pd.DataFrame(_edge_index(fields, name).T, columns=["source", "target"])
    for key, value in fields.items():
        if not key.startswith("edge_") or key == "edge_index" or key.endswith("_names"):
            continue
        cells = _array(value)
        if cells.shape in ((len(edges),), (len(edges), 1)):
            edges[key] = cells.ravel()
        elif key in ("edge_type", "edge_weight"):
            raise GraphError(
                f"{name} has {len(edges):,} edges, but {key} has the shape {cells.shape}. Give "
                "each edge one value."
            )
    if "edge_type" in edges and (names := _names_in(fields, _TYPE_NAMES)):
        edges["edge_type"] = edges["edge_type"].map(lambda n: names.get(cell_text(n), n))
    edges[DECLARED_DIRECTION] = np.int8(1)
    return edges


def _edge_index(fields: Mapping[str, Any], name: str) -> NDArray[np.int64]:
    index = fields.get("edge_index", fields.get("adj_t", np.empty((2, 0))))
    if isinstance(index, torch.Tensor) and index.layout != torch.strided:
        index = index.to_sparse_coo().coalesce().indices()
    index = _array(index)
    if index.ndim != 2 or 2 not in index.shape:
        raise GraphError(f"{name}: edge_index has the shape {index.shape}. Make it (2, edges).")
    return (index if len(index) == 2 else index.T).astype(np.int64)
