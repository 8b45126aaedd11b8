import base64
import csv
import re
from xml.etree import ElementTree

import pytest

from gcb.experiments.evaluation import Outcome, Result
from gcb.experiments.protocols import Setting
from gcb.experiments.study import Entry, Study
from gcb.views.study_files import write_study

GRAPH, METHOD, CLASS = "=<b>R&D_100%", r"$\own$ <i>", "<u>class"


def entry(part, setting, method, f1, share=0.2, concepts=None, notes=()):
    setting = Setting.parse(setting)
    majority = (CLASS,) if setting.kind == "ood" else ()
    outcomes = [Outcome(f1 + step, 50, notes, majority) for step in (-1, 0, 1)]
    return Entry(part, GRAPH, setting, share, concepts, Result.of(method, outcomes))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    entries = (
        entry("regular", "regular", "gcb", 81, notes=("Mined <em>phrases.",)),
        entry("regular", "regular", METHOD, 72),
        entry("ood", "ood:5", METHOD, 63),
        entry("concepts", "regular", "gcb", 44, 0.1, 5),
        entry("concepts", "regular", "gcb", 85, 0.3, 50),
        entry("encoders", "regular", "gat encoder", 66),
    )
    study = Study(entries, 3, "isolated", {GRAPH: "MiniLM"}, ("gib is <s>left out",))
    paths = write_study(study, tmp_path_factory.mktemp("study"))
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


def test_the_report_shows_every_part_and_loads_nothing(written):
    page = written["study.html"]
    for shown in ("<b>81.0 ± 1.0</b>", "<td>72.0 ± 1.0", "γ = 5", "K = 50", "gat encoder"):
        assert shown in page
    assert "<script" not in page
    assert all(address.startswith("data:") for address in re.findall('(?:src|href)="(.*?)"', page))
    worst, best = map(float, re.findall(r"75% ([\d.]+)%", page))
    assert best < worst


def test_users_text_stays_text_in_the_report_and_its_charts(written):
    page = written["study.html"]
    for raw in ("<b>R", "<i>", "<u>", "<em>", "<s>"):
        assert raw not in page
        assert raw.replace("<", "&lt;").replace(">", "&gt;") in page
    curves, _ = map(base64.b64decode, re.findall('base64,(.*?)"', page))
    assert METHOD in ElementTree.fromstring(curves).itertext()


def test_the_csv_files_hold_every_entry_and_seed(written):
    entries, seeds = (
        list(csv.DictReader(written[name].splitlines()))
        for name in ("study.csv", "study-seeds.csv")
    )
    assert [float(row["f1"]) for row in entries] == [81, 72, 63, 44, 85, 66]
    assert [row["concepts"] for row in entries] == ["", "", "", "5", "50", ""]
    assert entries[0]["graph"] == f"'{GRAPH}"
    assert entries[0]["notes"] == "Mined <em>phrases."
    shifted = [(row["f1"], row["majority_classes"]) for row in seeds if row["part"] == "ood"]
    assert [(float(f1), names) for f1, names in shifted] == [(62, CLASS), (63, CLASS), (64, CLASS)]


def test_one_seed_shows_no_deviation(tmp_path):
    only = Entry("regular", "g", Setting(), 0.2, None, Result.of("gcb", [Outcome(81, 50, (), ())]))
    page, *_ = write_study(Study((only,), 1, "attached", {"g": "MiniLM"}, ()), tmp_path)
    assert "<b>81.0</b>" in page.read_text(encoding="utf-8")


def test_latex_is_escaped_and_marks_the_best(written):
    latex = written["study.tex"]
    assert latex.isascii()
    assert latex.count(r"\begin{tabular}") == 4
    assert r"R\&D\_100\% F1" in latex
    assert r"\$\textbackslash{}own\$" in latex
    assert r"gcb & \textbf{81.0 $\pm$ 1.0} &" in latex
    assert r"K = 5 & \textbf{44.0 $\pm$ 1.0} & -- \\" in latex
