"""The command line's grammar. A command's module is imported only when that command runs."""

import gc
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from gcb.commands.overwriting import protect_arguments
from gcb.errors import GCBError

_COLUMN_ROLES = ("id", "title", "text", "label", "split", "keywords", "links", "source", "target")
_GRAPH = "a folder with nodes.csv and edges.csv, a supported file, or demo, cora or citeseer"
_MODEL = "a model file, or the name of a model saved in the app"
_NO_TEXTS = "leave out the nodes, and the phrases that fewer than 5 texts use"
_TABLE = "CSV, or Parquet or Excel if it ends in .parquet or .xlsx"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _whole(lowest: int, highest: int = 2**32 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"expected a whole number from {lowest} to {highest:,}")
        return int(text)

    return parse


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected LABEL=NAME, not {text!r}")
    return key.strip(), value.strip()


def _share(text: str) -> float:
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = 0
    share = number / 100 if number > 1 or text.endswith("%") else number
    if not 0 < share < 1:
        raise ArgumentTypeError("expected a share below 1, such as 0.95 or 95%")
    return share


def _setting(text: str) -> tuple[str, float]:
    concept, _, value = text.rpartition("=")
    try:
        return concept, float(value)
    except ValueError:
        raise ArgumentTypeError(f"expected CONCEPT=NUMBER, not {text!r}") from None


def _reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the graph").add_argument
    add("--edges", metavar="FILE", help="the table of links, when GRAPH is the table of nodes")
    for role in _COLUMN_ROLES:
        if role in ("label", "links"):
            add(f"--{role}-column", metavar="NAME", action="append", help="may be repeated")
        else:
            add(f"--{role}-column", metavar="NAME")
    add("--link-type-column", metavar="NAME", help='in the table of links; "" for none')
    add("--link-weight-column", metavar="NAME", help='in the table of links; "" for none')
    add("--direction", choices=("directed", "undirected"), help="default: as types or format show")
    kept = {"--facts": "whose cells become concepts", "--carry": "to keep beside predictions"}
    for flag, purpose in kept.items():
        add(flag, action="append", metavar="COLUMN", help=f"a column {purpose}; may be repeated")
    add("--sheet", metavar="NAME", help="the table of nodes, where GRAPH holds several")
    add("--header-row", type=_whole(0, 2**20), metavar="N", help="of the nodes; 0 if there is none")
    add("--labels", choices=("one", "several"), help="to a node; default: as the values show")
    add("--class-name", type=_pair, action="append", default=[], metavar="0=Theory")
    add("--encoding", help="of text files that are not UTF-8, such as cp1252")


def _encoding_text(parser: ArgumentParser) -> None:
    meaning = "any sentence-transformers model, or 'full' to read every word of long texts"
    parser.add_argument("--text-encoder", metavar="NAME", help=meaning)


def _learning(parser: ArgumentParser, output: str) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar=output)
    add("--overwrite", "--force", action="store_true", help="replace an existing file")
    add("--llm", metavar="NAME", help="send texts to this model at OPENAI_BASE_URL for concepts")
    add("--about", default="", metavar="TEXT", help="your data in one sentence, for the LLM")
    add("--seed", type=_whole(0), default=0, metavar="N")
    _encoding_text(parser)
    _reading(parser)


def _comparing(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--methods", help="any of gcb,gcb-paper,mlp,gcn,gat,sage,gt,dir-gnn,gib,vgib,segnn")
    add("--test-nodes", choices=("attached", "isolated"), default="attached")
    add("--seeds", type=_whole(1), default=5, metavar="N")
    add("--unbalanced", action="store_true", help="baselines without class-balanced losses")
    _encoding_text(parser)
    _reading(parser)


def parser() -> ArgumentParser:
    """Every command and its options. Building it imports nothing heavy."""
    top = _Parser(prog="gcb", description="Classify linked texts through readable concepts.")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    add = (train := command("train", "train a model on a graph")).add_argument
    add("graph", metavar="GRAPH", help=_GRAPH)
    add("--classes", type=Path, metavar="FILE", help="`name` or `name: description` on each line")
    add(
        "--concepts",
        type=_whole(1),
        metavar="K",
        help="default: as few as serve, up to 60 or 8 per class",
    )
    add("--concept-list", type=Path, metavar="FILE", help="candidate phrases, one a line")
    add("--keep-concepts", metavar="MODEL", help="keep this model's concepts and gates exactly")
    add("--recipe", choices=("default", "paper"))
    add("--graph-encoder", metavar="KIND", help="decoupled, gcn, gat, gt or mlp")
    add("--pretraining", metavar="HOW", help="none, shipped, own, or a file from `gcb pretrain`")
    add("--all-labels", action="store_true", help="learn from every label, and report no scores")
    add("--no-texts", action="store_true", help=_NO_TEXTS)
    _learning(train, "MODEL")

    add = (predict := command("predict", "write a model's predictions")).add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("graph", metavar="GRAPH", nargs="?", help="new nodes; by default the model's own")
    add("-o", "--output", type=Path, required=True, metavar="FILE", help=_TABLE)
    add("--activations", action="store_true", help="add a column for each concept")
    add("--reasons", action="store_true", help="add runner_up, reason and unfamiliar")
    _reading(predict)

    add = (explain := command("explain", "explain one node's prediction")).add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("node", metavar="NODE", help="the node's id")
    add("--graph", metavar="GRAPH", help="new nodes, of which NODE is one")
    add("--off", action="append", default=[], metavar="CONCEPT", help="switch a concept off")
    add("--set", type=_setting, action="append", default=[], metavar="CONCEPT=0.3")
    add("--without", action="append", default=[], metavar="NODE", help="leave a neighbour out")
    add("--text", help="read this in place of the node's title and text")
    add("--json", action="store_true")
    add("--html", type=Path, metavar="FILE", help="also write a page that opens offline")
    _reading(explain)

    add = (drift := command("drift", "score new nodes, and show what has changed")).add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("graph", metavar="GRAPH", help="new nodes, with or without labels")
    add("--precision", type=_share, default=0.95, metavar="0.95", help="wanted without review")
    add("--json", action="store_true")
    _reading(drift)

    add = (
        compare := command("compare", "show what changes from one model to another")
    ).add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("other", metavar="MODEL", help="the later one")
    add("--graph", metavar="GRAPH", help="compare on these nodes; by default on the later one's")
    add("--json", action="store_true", help="with every changed node and phrase")
    _reading(compare)

    add = command("export", "write a copy of a model to hand over").add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("-o", "--output", type=Path, required=True, metavar="MODEL")
    add("--no-texts", action="store_true", help=_NO_TEXTS)
    add("--overwrite", "--force", action="store_true", help="replace an existing file")

    add = command("serve", "answer POST /predict over HTTP").add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("--port", type=_whole(1, 65535), default=8000, metavar="N")
    add("--address", "--host", default="127.0.0.1", help="any but loopback needs a token")
    add("--token-file", type=Path, metavar="FILE", help="holds the token; or set GCB_TOKEN")
    add("--max-rows", type=_whole(1), default=1000, metavar="N", help="in a request; default 1000")
    add("--max-bytes", type=_whole(1), default=2**21, metavar="N", help="default 2 MiB")

    add = command("audit", "list the labels that look wrong").add_argument
    add("model", metavar="MODEL", help=_MODEL)
    add("-o", "--output", type=Path, metavar="FILE", help=_TABLE)
    add("--count", type=_whole(1), metavar="N", help="default: all that another class suits better")

    add = (evaluate := command("evaluate", "compare methods on a graph")).add_argument
    add("graph", metavar="GRAPH", help=_GRAPH)
    add("--setting", default="regular", help="regular, ood:GAMMA or perturb:RHO")
    add("--concepts", type=_whole(1), metavar="K")
    add("--json", action="store_true")
    _comparing(evaluate)

    add = (
        leakage := command("leakage", "check how much the concepts' meanings matter")
    ).add_argument
    add("graph", metavar="GRAPH|MODEL", help="a model's curves are kept for the app")
    add("--recipe", choices=("default", "paper"))
    add("--seeds", type=_whole(1), default=3, metavar="N")
    add("--json", action="store_true")
    _reading(leakage)

    add = (study := command("study", "rerun the paper's tables and figures")).add_argument
    add("graphs", metavar="GRAPH", nargs="+", help=_GRAPH)
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="a rerun resumes there")
    add("--parts", help="any of regular,ood,perturb,concepts,encoders, or one such as ood:5")
    add("--workers", type=_whole(1), default=1, metavar="N")
    _comparing(study)

    add = (pretrain := command("pretrain", "pretrain a graph encoder, without labels")).add_argument
    add("graphs", metavar="GRAPH", nargs="+", help=_GRAPH)
    add("--kind", default="decoupled", help="decoupled, gcn, gat, gt or mlp")
    add("--annotations", choices=("mined", "keywords"), default="mined")
    _learning(pretrain, "ENCODER")

    add = command("app", "open the app in a browser").add_argument
    add("model", metavar="MODEL", nargs="?", help=_MODEL)
    add("--port", type=_whole(1, 65535), metavar="N")
    add("--address", default="127.0.0.1", help="any but loopback makes the app read-only")
    add("--public-host", metavar="NAME", help="its name behind a proxy; also makes it read-only")
    add("--writing", choices=("on", "off"), help="whether visitors may train, upload and save")
    return top


def _import_command(name: str) -> ModuleType:
    """Libraries' objects live for good, and collecting among them costs a third of a second."""
    gc.disable()
    try:
        return import_module(f"gcb.commands.{name}")
    finally:
        gc.freeze()
        gc.enable()


def _require_text(arguments: Sequence[str]) -> None:
    """Python passes bytes that are not UTF-8 on as lone surrogates, which no library takes."""
    for argument in arguments:
        if any("\ud800" <= character <= "\udfff" for character in argument):
            shown = argument[:60].encode(errors="replace").decode()
            raise GCBError(
                f"The argument {shown!r} is not UTF-8 text where it shows '?'. Convert it, for "
                "example with iconv, or rename the file."
            )


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return the exit code. A user's mistake is one line on stderr."""
    options = parser().parse_args(arguments)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every script
    try:
        _require_text(sys.argv[1:] if arguments is None else arguments)
        protect_arguments(options)
        _import_command(options.command).run(options)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; Python must not complain as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (GCBError, OSError) as error:
        print(f"gcb: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("gcb: stopped; embeddings made so far are kept for the next run.", file=sys.stderr)
        return 130
    return 0
