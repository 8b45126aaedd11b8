"""Columns with other names are told by their content; where two fit, GCB asks."""

import pandas as pd
import pytest

from gcb.errors import GraphError
from gcb.graph.checks import require_trainable
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.reading import preview, read_graph
from tests.readers.contents import outside_of, report_of, saved
from tests.readers.tickets import EDGES, IDS, LABELS, NEXT, TEXTS, assert_tickets, frame

PEOPLE = [f"Name{row}, A; Other{row}, B; Third{row}, C; Fourth{row}, D" for row in range(12)]


def read(edges=None, columns=None, **cells):
    return Graph.from_frames(pd.DataFrame(cells), edges, columns=columns)


def test_every_role_is_found_without_a_usual_name():
    dates = [f"2024-03-{1 + row // 3:02} 10:00" for row in range(12)]
    graph = read(am=dates, Von=PEOPLE, Vorgang=IDS, Inhalt=TEXTS, Bereich=LABELS, Siehe=NEXT)
    assert_tickets(graph, edges=EDGES)
    assert "The values decided the text and the label and the links" in report_of(graph)


@pytest.mark.parametrize(
    "misleading",
    [
        {"customer_id": ["c1", "c2", "c3"] * 4},
        {"ID": ["OFFICE", ""] * 6},
        {"Type": [""] * 12},
        {"labels": [":Ticket"] * 12},
        {"content_type": ["text/html"] * 12},
        {"followers": list(range(12, 0, -1))},
    ],
)
def test_a_usual_name_does_not_outweigh_the_content(misleading):
    assert_tickets(read(**misleading, number=IDS, short_description=TEXTS, ticket_type=LABELS))


def test_the_abstract_is_read_beside_a_title_but_authors_are_not():
    titles = [text[:12].strip() for text in TEXTS]
    assert read(Title=titles, **{"Abstract Note": TEXTS}).texts == TEXTS
    assert read(Title=titles, AB=TEXTS).texts == TEXTS
    assert read(Title=titles, Authors=PEOPLE).texts == [""] * 12


def test_texts_without_spaces_are_prose():
    texts = [f"打印机每隔{count}页就会卡纸请尽快派人来修理" for count in "一二三四五六七八九十百千"]
    assert read(编号=IDS, 内容=texts, 类别=LABELS).texts == texts


def test_two_that_fit_are_asked_about():
    with pytest.raises(GraphError, match="any of 'Frage', 'Antwort' could be the text"):
        read(Frage=TEXTS, Antwort=TEXTS[::-1])
    cells = {"id": IDS, "text": TEXTS, "team": LABELS, "status": ["open", "done"] * 6}
    with pytest.raises(GraphError, match="any of 'team', 'status' could be the label"):
        require_trainable(read(**cells))
    assert_tickets(read(**cells, columns=Columns(label="team")))


def test_a_label_column_that_is_not_filled_in_yet_stays_the_label():
    assert read(text=TEXTS, label=[""] * 12, priority=["high", "low"] * 6).classes == ()
    assert read(text=TEXTS, label=["Spam"] * 12, priority=["high", "low"] * 6).classes == ("Spam",)


def test_an_id_that_repeats_only_beyond_the_sample_is_no_id():
    rows = range(30_000)
    graph = read(author_id=[row // 3 for row in rows], text=[f"Text {row}" for row in rows])
    assert graph.ids[:2] == ["row-1", "row-2"]


def test_nodes_without_texts_are_not_merged_by_their_customer():
    assert read(number=IDS, caller_id=["u1", "u2", "u3"] * 4, text=[""] * 12).ids == IDS


def test_a_rare_class_and_a_rare_link_that_escape_the_sample_are_read():
    rows = pd.Series(range(30_000))
    flags = {"odd": rows % 2 * (rows != 1), "even": 1 - rows % 2, "rare": (rows == 1) * 1}
    blocks = (rows == 1).map({True: "T-5", False: ""})
    graph = read(id="T-" + rows.astype(str), text="Words", Blocks=blocks, **flags)
    assert (graph.label(1), graph.edges.tolist()) == ("rare", [[1, 5]])


def test_the_id_is_the_column_that_links_name():
    cells = {"Issue id": range(100, 112), "Issue key": IDS, "text": TEXTS, "label": LABELS}
    assert_tickets(read(**cells, Blocks=NEXT), edges=EDGES)
    assert read(**cells, Blocks=IDS[1:] + IDS[:1]).ids == IDS
    edges = pd.DataFrame(EDGES, columns=["a", "b"]).assign(weight=1, why="same")
    assert_tickets(read(edges, **cells), edges=EDGES)


def test_links_under_repeated_and_different_headers_all_count(tmp_path):
    columns = [[end if row % 3 == n else "" for row, end in enumerate(NEXT)] for n in range(3)]
    table = frame(a=columns[0], b=columns[1], c=columns[2])
    header = ["id", "text", "label", "Link (Relates)", "Link (Relates)", "Link (Blocks)"]
    saved(tmp_path, export_csv=table.to_csv(index=False, header=header))
    assert_tickets(read_graph(tmp_path), edges=EDGES)
    assert_tickets(read_graph(tmp_path, columns=preview(tmp_path).columns), edges=EDGES)
    assert len(read_graph(tmp_path, columns=Columns(links="Link (Relates)")).edges) == 6


def test_links_of_new_nodes_that_all_lead_outside_are_kept():
    graph = read(key=["T-20", "T-21"], text=TEXTS[:2], parent=["T-1", "T-2"])
    assert outside_of(graph) == [(0, "T-1"), (1, "T-2")]


def test_small_numbers_are_links_only_under_a_name_that_says_so():
    cells = {"id": range(12), "text": TEXTS, "label": LABELS}
    assert not len(read(**cells, stars=[1, 2, 3] * 4, reply_count=[4, 5] * 6).edges)
    assert len(read(**cells, parent=[None, *range(11)]).edges) == 11


def test_a_missing_header_is_seen_or_asked_about(tmp_path):
    saved(tmp_path, nodes_csv=frame().to_csv(index=False, header=False))
    assert_tickets(read_graph(tmp_path))
    saved(tmp_path, nodes_csv="\n".join(TEXTS))
    with pytest.raises(GraphError, match=r"line 1 may be a node .* --header-row 0"):
        read_graph(tmp_path)
    assert "--header-row 0" in preview(tmp_path).doubt
    assert read_graph(tmp_path, header_row=0).texts == TEXTS
    assert read_graph(tmp_path, header_row=1).texts == TEXTS[1:]


def test_a_row_that_uses_header_words_is_not_the_header(tmp_path):
    rows = ["XA\tXB\tXC", "T-20\tWe read the 'text' and title of it\tTopic", "T-21\tSummary\tTopic"]
    rows += ["\t".join(row) for row in zip(IDS, TEXTS, LABELS, strict=True)]
    assert read_graph(saved(tmp_path, saved_txt="\n".join(rows))).ids == ["T-20", "T-21", *IDS]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_header_row_can_be_named(tmp_path, ending):
    path = tmp_path / f"export.{ending}"
    rows = pd.DataFrame(
        [["Title", "Source", "x"]] * 40 + [["Nr", "Inhalt", "Art"], *frame().values]
    )
    getattr(rows, "to_csv" if ending == "csv" else "to_excel")(path, index=False, header=False)
    assert_tickets(read_graph(path, header_row=41))
    assert preview(path, header_row=41).header_row == 41


def test_a_workbook_with_two_plausible_sheets_has_a_menu(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        frame().head(6).to_excel(book, sheet_name="March", index=False)
        frame().set_axis(["Nr", "Inhalt", "Art"], axis=1).to_excel(book, sheet_name="April")
        pd.DataFrame(EDGES, columns=["from", "to"]).to_excel(book, sheet_name="S3", index=False)
    with pytest.raises(GraphError, match=r"'March', 'April'\. .* --sheet"):
        read_graph(path)
    assert_tickets(read_graph(path, sheet="april"), edges=EDGES)
    first, second = preview(path), preview(path, sheet="April")
    assert (first.sheets, first.sheet) == (("March", "April", "S3"), "March")
    assert (second.doubt, second.header_row) == (None, 1)
    assert second.understood.to_dict("list") == {"id": IDS, "text": TEXTS, "label": LABELS}
