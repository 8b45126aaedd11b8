"""GCB_COMMAND names an installed `gcb` to try in place of this checkout's."""

import json
import os
import subprocess
import sys

import psutil
from playwright.sync_api import expect

from benchmarks import GCB
from benchmarks.serving import serving
from gcb.folders import APP_ROOT
from tests.samples import write_graph

COMMAND = [os.environ["GCB_COMMAND"]] if "GCB_COMMAND" in os.environ else GCB


def listening_on(server):
    sockets = psutil.Process(server.pid).net_connections()
    return {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}


def test_train_explain_and_app_work_from_any_folder(graph, open_page, tmp_path):
    write_graph(graph, tmp_path / "graph")
    train = [*COMMAND, "train", "graph", "-o", "m.gcb", "--recipe", "paper"]
    assert "is the shipped" in subprocess.check_output(train, cwd=tmp_path, text=True)
    explain = [*COMMAND, "explain", "m.gcb", "n1", "--json"]
    prediction = json.loads(subprocess.check_output(explain, cwd=tmp_path))["prediction"]
    with serving([*COMMAND, "app", "m.gcb"], folder=tmp_path) as server:
        page = open_page(f"{server.address}/?node=n1")
        expect(page.locator(".winner")).to_contain_text(prediction)
        expect(page.locator(".scatterlayer .point").first).to_be_visible()
        assert listening_on(server) == {"127.0.0.1"}


def test_the_first_launch_of_app_py_trains_the_demo(open_page, gcb_home, tmp_path):
    (cache := gcb_home / "cache").mkdir(exist_ok=True)
    (tmp_path / "cache").symlink_to(cache)  # so that the tests embed the demo only once
    command = [sys.executable, "-m", "streamlit", "run", APP_ROOT / "app.py"]
    home = {"GCB_HOME": str(tmp_path)}
    with serving(command, home, port_flag="--server.port", folder=tmp_path) as server:
        page = open_page(f"{server.address}/concepts")
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(page.get_by_role("button", name="In the model")).to_be_visible(timeout=180_000)
        assert listening_on(server) == {"127.0.0.1"}
    assert (tmp_path / "models" / "demo.gcb").is_file()
