"""The manual's commands and code run as written."""

import re
import shlex
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest

from benchmarks import GCB
from benchmarks.serving import serving
from gcb.cli import main

ROOT = Path(__file__).parents[1]


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "make":  # these would start this very suite, or the app
        subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
    elif arguments[0] == "app":
        with serving([*GCB, *arguments]) as server, urlopen(server.address) as response:
            assert response.status == 200
    else:
        assert (program, main(arguments)) == ("gcb", 0)


@pytest.mark.parametrize("page", ["README.md", "docs/tour.md", "docs/architecture.md"])
def test_commands_and_code_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)
    assert blocks
    names = {"__name__": "manual"}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                run_command(line)


def test_the_examples_of_own_methods_run(graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gcb.read_graph", lambda name: graph)  # smaller than the demo
    page = (ROOT / "docs" / "experiments.md").read_text("utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.S))
    exec(code.replace("seeds=2", "seeds=1"), {"__name__": "manual"})
    assert "linear presence" in (tmp_path / "study" / "study.csv").read_text("utf-8")


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8")):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {link}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
