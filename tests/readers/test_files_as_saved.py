"""Files as people, Windows and spreadsheets save them give the clean file's graph, or a reason."""

import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.readers.columns import Columns
from gcb.readers.reading import preview, read_graph
from tests.readers.contents import links_of, nodes_of, pairs, report_of, saved

NODES = 'id,text,label\n007,"Café, ""noir""",Food\n12,Stars,Space\nNA,Bread,Food\n'
EDGES = "source,target\n007,12\n12,NA\n"
EXPECTED = [("007", "", 'Café, "noir"', "Food"), ("12", "", "Stars", "Space")]
EXPECTED += [("NA", "", "Bread", "Food")]


def assert_clean(graph):
    assert nodes_of(graph) == EXPECTED
    assert links_of(graph) == pairs(("007", "12"), ("12", "NA"))


def separated(text, by):
    return text.replace(",", by).replace(f"Café{by}", "Café,")


RESAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "doubled cr": lambda text: text.replace("\n", "\r\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "semicolons": lambda text: separated(text, ";"),
    "comma in a column name": lambda text: separated(text, ";").replace("\n", ";x;y, z\n"),
    "tabs": lambda text: separated(text, "\t"),
    "pipes": lambda text: separated(text, "|"),
    "spaces after commas": lambda text: separated(text, ", "),
    "sep line": lambda text: "sep=;\n" + separated(text, ";"),
    "title": lambda text: "Export of May, 2024\n\n" + separated(text, ";"),
    "export details": lambda text: "Title,My export\nSource,CRM\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n  \n,,\n"),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "capital header": lambda text: text[:13].upper() + text[13:],
    "point zero": lambda text: text.replace("12", "12.0"),
}


@pytest.mark.parametrize("table", ["nodes_csv", "edges_csv"])
@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_a_resaved_table_gives_the_same_graph(tmp_path, resave, table):
    files = {"nodes_csv": NODES, "edges_csv": EDGES}
    assert_clean(read_graph(saved(tmp_path, **files | {table: resave(files[table])})))


@pytest.mark.parametrize(
    "nodes", [NODES + "Total,,3\n", NODES + NODES, NODES.replace("Food\n12", " food \n12")]
)
def test_totals_joined_files_and_label_spellings_change_nothing(tmp_path, nodes):
    assert_clean(read_graph(saved(tmp_path, nodes_csv=nodes, edges_csv=EDGES)))


@pytest.mark.parametrize(
    ("name", "edges"),
    [
        ("edges_csv", "007,12\n12,NA\n"),
        ("edges_txt", "# A comment line\n007 12 0.5\n12  NA 1\n"),
        ("edges_csv", "left,right\n007,12\n12,NA\n"),
        ("links_csv", "weight,Citing Paper ID,CitedPaperId\n1,007,12\n2,12,NA\n"),
        ("other_csv", "From,To,kind\n007,12,a\n12,NA,b\n"),
        ("edges_jsonl", '{"source": "007", "target": 12.0}\n{"Source": 12, "target": "NA"}'),
    ],
)
def test_edge_lists_of_other_shapes(tmp_path, name, edges):
    assert_clean(read_graph(saved(tmp_path, nodes_csv=NODES, **{name: edges})))


def test_a_legacy_encoding_is_asked_for_and_never_guessed(tmp_path):
    saved(tmp_path, nodes_csv=NODES.encode("cp1252"), edges_csv=EDGES.encode("utf-8-sig"))
    with pytest.raises(GraphError, match=r"nodes.csv is not UTF-8 .* --encoding cp1252"):
        read_graph(tmp_path)
    assert_clean(read_graph(tmp_path, encoding="cp1252"))
    with pytest.raises(GraphError, match="'windows' is not an encoding"):
        read_graph(tmp_path, encoding="windows")


def test_an_unquoted_tsv_keeps_its_quotes_and_its_rows(tmp_path):
    saved(tmp_path, nodes_tsv='id\ttext\na\t"Open quote\nb\t"Hi" she said\n')
    assert read_graph(tmp_path).texts == ['"Open quote', '"Hi" she said']


def test_a_row_may_leave_out_its_empty_last_cells(tmp_path):
    graph = read_graph(saved(tmp_path, nodes_csv=NODES + "x,Unlabelled\n"))
    assert nodes_of(graph)[-1] == ("x", "", "Unlabelled", None)
    assert "read as empty, on line 5" in report_of(graph)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"nodes_csv": NODES + "x,One, two,Food\n"}, "line 5: 4 cells where the header on line 1"),
        ({"nodes_csv": NODES + "x,One\ntwo,Food\n"}, "line 6: 2 cells"),
        ({"nodes_csv": NODES + "(3 rows)\n"}, r"line 5: 1 cell .* '\(3 rows\)'"),
        ({"nodes_csv": NODES + 'x,"Open,A\ny,"Next",B\n'}, "line 5: a cell opens with a quote"),
        ({"nodes_csv": NODES + ",No id,Food\n"}, "line 5: the id .* is empty"),
        ({"nodes_csv": NODES + "1.23457E+18,x,Food\n"}, "line 5: .* was rounded"),
        ({"nodes_csv": NODES, "edges_csv": EDGES + "12,1,23E+18\n"}, "line 4: 3 cells"),
        ({"nodes_csv": NODES, "edges_csv": EDGES + "\n12,1.23E+18\n"}, "line 5: .* was rounded"),
        ({"nodes_csv": "id,text\n"}, "no nodes"),
        ({"nodes_csv": "Nr,Inhalt\n"}, "no nodes"),
        ({"nodes_csv": ""}, "nodes.csv is empty"),
        ({"nodes_csv": "\n \n"}, "nodes.csv is empty"),
        ({"nodes_jsonl": '{"id": 1}\n// note\n'}, "line 2: '// note' is not valid JSON"),
        ({"nodes_jsonl": "[1, 2]"}, "each record must be an object"),
        ({"nodes_xlsx": NODES}, "cannot be read as a workbook"),
        ({"nodes_parquet": NODES}, "cannot be read as Parquet"),
        ({"g_graphml": "<graphml"}, "cannot be read as GraphML"),
        ({"g_gexf": "<other/>"}, "cannot be read as GEXF"),
        ({"nodes_pdf": NODES}, "holds no nodes.csv"),
        ({"nodes_csv": NODES, "nodes_tsv": NODES}, "several node tables"),
        ({"edges_csv": EDGES}, "no text column; its columns are 'source', 'target'"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, files, message):
    with pytest.raises(GraphError, match=message):
        read_graph(saved(tmp_path, **files))


def test_a_workbook_with_a_title_numeric_ids_and_a_notes_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheets = {
        "Papers": [["Our papers"], [], ["ID", "Abstract", "Category"], [12, "Stars", 1], []],
        "Citations": [["citing", "cited"], ["12", "007"]],
    }
    sheets["Papers"].append(["007", "Bread", 2.0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "papers.xlsx")
    graph = read_graph(tmp_path / "papers.xlsx")
    assert nodes_of(graph) == [("12", "", "Stars", "1"), ("007", "", "Bread", "2")]
    assert links_of(graph) == pairs(("12", "007"))

    book["Papers"].append([1234567890123456789, "Too long for a spreadsheet", 1])
    book.save(tmp_path / "papers.xlsx")
    with pytest.raises(GraphError, match=r"sheet 'Papers'\), row 7: .* was rounded"):
        read_graph(tmp_path / "papers.xlsx")


def test_a_label_merged_over_rows_belongs_to_each(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], ["id", "text", "label"], [1, "a", "Space"], [2, "b"], [3, "c"]]:
        book.active.append([None, *row])
    book.active.merge_cells("D3:D4")
    book.save(tmp_path / "papers.xlsx")
    assert read_graph(tmp_path).labels.tolist() == [0, 0, -1]


def test_parquet_keeps_long_numbers_lists_and_its_index(tmp_path):
    big = 1234567890123456789
    columns = {"text": ["a", "b"], "label": pd.Categorical([1, None]), "links": [[big + 1], None]}
    pd.DataFrame(columns, pd.Index([big, big + 1], name="paper")).to_parquet(tmp_path / "p.parquet")
    graph = read_graph(tmp_path / "p.parquet")
    assert nodes_of(graph) == [(str(big), "", "a", "1"), (str(big + 1), "", "b", None)]
    assert graph.edges.tolist() == [[0, 1]]


def test_a_zip_from_macos_and_one_with_a_path_that_leaves_it(tmp_path):
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        archive.writestr("My graph/Nodes.CSV", NODES)
        archive.writestr("../My graph/Edges.CSV", EDGES)
        archive.writestr("My graph/README.txt", "id,text\nx,y\n")
        archive.writestr("__MACOSX/My graph/._Nodes.CSV", b"\0\5\x16\7")
    assert_clean(read_graph(tmp_path / "g.zip"))


def test_files_named_one_by_one(tmp_path):
    saved(tmp_path, nodes_csv=NODES, edges_csv=EDGES)
    assert_clean(read_graph(tmp_path / "nodes.csv", tmp_path / "edges.csv"))
    assert "edges.csv was not read" in report_of(read_graph(tmp_path / "nodes.csv"))
    with pytest.raises(GraphError, match=r"no file .*gone.csv"):
        read_graph(tmp_path, tmp_path / "gone.csv")


def test_an_existing_path_wins_over_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "demo", nodes_csv=NODES, edges_csv=EDGES)
    assert_clean(read_graph("demo"))
    with pytest.raises(GraphError, match=r"no file or folder 'dmeo'.*demo, cora, citeseer"):
        read_graph("dmeo")


def test_a_preview_shows_ambiguous_tables(tmp_path):
    rows = "".join(f"00{row};a;b;c\n" for row in range(50))
    saved(tmp_path, nodes_csv="Nr;abstract;body;topic\n" + rows, edges_csv="a,b,c\nx,y,z\n")
    shown = preview(tmp_path)
    assert shown.columns == Columns(id="Nr", label="topic")
    assert shown.nodes["Nr"].tolist() == [f"00{row}" for row in range(20)]
    assert shown.edges.to_dict("records") == [{"a": "x", "b": "y", "c": "z"}]


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_NODES", 2, "more than 2 nodes"),
        ("MAX_EDGES", 1, "more than 1 edges"),
        ("MAX_TEXT_LENGTH", 10, "line 2: 'text' has 12 characters, and the limit is 10"),
        ("MAX_UNPACKED_BYTES", 20, "the limit is"),
    ],
)
def test_past_a_limit_reading_refuses(tmp_path, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(GraphError, match=message):
        read_graph(saved(tmp_path, nodes_csv=NODES, edges_csv=EDGES))


def test_a_zip_is_measured_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "g.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("nodes.csv", NODES * 1_000)
    with pytest.raises(GraphError, match=r"g\.zip holds"):
        read_graph(tmp_path / "g.zip")


def test_tables_longer_than_a_batch_keep_every_row_and_line_number(tmp_path):
    size = 45_000
    nodes = "id,text\n" + "".join(f'{row},"é {row}"\n' for row in range(size))
    edges = "source,target\n" + "".join(f"{row},{row + 1}\n" for row in range(size - 1))
    graph = read_graph(saved(tmp_path, nodes_csv=nodes, edges_csv=edges))
    assert graph.texts == [f"é {row}" for row in range(size)]
    assert graph.edges.tolist() == [[row, row + 1] for row in range(size - 1)]
    with pytest.raises(GraphError, match=f"lines 2 and {size + 2}"):
        read_graph(saved(tmp_path, nodes_csv=nodes + "0,other\n"))
