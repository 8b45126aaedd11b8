import ast
import re

import pytest

from gcb.folders import APP_ROOT
from gcb.ui.remedies import for_visitors

FOR_THE_TERMINAL = re.compile(r"(?<![\w-])--[a-z]{3}|GCB_HOME|`gcb |hf download")


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("No id. Name it with --id-column.", "No id. Name it with its menu above."),
        (
            "This text is not English; translate it, or train with --text-encoder a/b-L12-v2.",
            "This text is not English. Translate it, or train a model on texts in that language.",
        ),
        (
            "It is not here. If you trust it, fetch it with: hf download a/b --revision c",
            "It is not here. Ask whoever runs this server to install it.",
        ),
        ("There is no node with the id '--sheet'.", "There is no node with the id '--sheet'."),
    ],
)
def test_a_remedy_is_one_that_a_visitor_can_take(message, shown):
    assert for_visitors(message) == shown


def test_the_servers_folders_are_not_named(gcb_home):
    path = gcb_home / "uploads" / "tmp_1" / "0" / "my graph" / "nodes.csv"
    assert for_visitors(f"{path} is empty; so is a/b.") == "nodes.csv is empty; so is a/b."


def test_no_message_of_the_engine_keeps_a_flag():
    packages = ("graph", "readers", "text", "concepts", "bottleneck", "training", "storage")
    messages = []
    for path in (path for name in packages for path in (APP_ROOT / "gcb" / name).rglob("*.py")):
        tree = ast.parse(path.read_text())
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        texts = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
        messages += [str(node.value) for node in texts if node not in docstrings]
    flagged = [text for text in messages if " " in text.strip() and FOR_THE_TERMINAL.search(text)]
    assert len(flagged) > 10
    assert [text for text in flagged if FOR_THE_TERMINAL.search(for_visitors(f" {text}"))] == []
