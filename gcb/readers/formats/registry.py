"""Which module reads which file ending. A module is imported when its first file is read."""

from importlib import import_module
from pathlib import Path

from gcb.errors import GraphError
from gcb.readers.options import Options
from gcb.readers.sheets import Sheet
from gcb.readers.table import Tables

PARQUET = (".parquet", ".pq")
# Each of these modules has `sheets_of(path, options) -> list[Sheet]`.
TABLE_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".edgelist", ".adjlist"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbooks"),
    **dict.fromkeys(PARQUET, "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json", ".cyjs"), "json_records"),
}
# Each of these has `read_tables(path) -> Tables`.
GRAPH_FORMATS = {".graphml": "graphml", ".gexf": "gexf", ".pt": "pyg", ".pth": "pyg"}
FORMAT_NAMES = "CSV, TSV, Excel, Parquet, JSON, GraphML, GEXF or PyG .pt"


def sheets_of(path: Path, options: Options) -> list[Sheet]:
    """The tables in a file, unread."""
    if path.suffix.lower() not in TABLE_FORMATS:
        raise GraphError(
            f"{path.name} is not a kind of file that GCB reads. Save it as {FORMAT_NAMES}, with "
            "the usual ending."
        )
    module = import_module(f"{__package__}.{TABLE_FORMATS[path.suffix.lower()]}")
    sheets: list[Sheet] = module.sheets_of(path, options)
    return sheets


def read_whole_graph(path: Path) -> Tables:
    """The nodes and edges of a file in one of GRAPH_FORMATS."""
    module = import_module(f"{__package__}.{GRAPH_FORMATS[path.suffix.lower()]}")
    tables: Tables = module.read_tables(path)
    return tables
