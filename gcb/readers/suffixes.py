"""The file endings that say which reader to use."""

DELIMITED = (".csv", ".tsv", ".tab", ".txt", ".edgelist")
WORKBOOK = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
JSON = (".jsonl", ".ndjson", ".json")
WHOLE_GRAPH = (".graphml", ".gexf", ".pt", ".pth")

TABLE_SUFFIXES = (*DELIMITED, *WORKBOOK, *PARQUET, *JSON)
SUFFIXES = (*TABLE_SUFFIXES, *WHOLE_GRAPH, ".zip")
