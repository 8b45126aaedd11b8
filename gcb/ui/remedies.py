"""The engine's messages, with remedies that a visitor of the app can take."""

import re

from gcb.folders import home_path

_FLAG = r'--(?:[\w-]+-column(?: "")?|direction(?: \w*directed)?|encoding(?: [\w-]*\d)?)'
_HAVE_MENUS = re.compile(rf"(?<= ){_FLAG}(?:(?:,| and| or) {_FLAG})*")
_CLAUSE_END = re.compile(r"(?<=[.;:]) ")
# A clause that holds the key gives way to the sentence.
_REMEDIES = {
    " --sheet": "Upload the file, and choose in the Sheet menu.",
    " --header-row": "If need be, upload the file and give the row of column names.",
    " --edges": "Upload the links as a table of their own.",
    " --class-name": "To change a label, change it in the table and upload that again.",
    " --facts": "Choose it under “Columns as concepts”.",
    " --carry": "Choose it under “Columns to keep” when you train.",
    " --direction undirected ignores": "To ignore that, choose “undirected” under “Direction”.",
    " --classes": "",
    " --labels": "To read each label whole, upload the file and choose “one class”.",
    " --text-encoder": "Translate it, or train a model on texts in that language.",
    "--overwrite)": "Choose another name.",
    " GCB_HOME": "Ask whoever runs this server to check its disk.",
    "you trust it, fetch it with": "",
    "hf download ": "Ask whoever runs this server to install it.",
    "`gcb train`": "Make one on the Train page.",
    "`gcb pretrain`": "Ask whoever runs this server for a sound one.",
}


def for_visitors(message: str) -> str:
    """Without command-line flags, commands and the server's folders."""
    folders = re.escape(str(home_path())) + r"(?:[/\\][\w .-]+(?=[/\\]))*[/\\]"
    message = re.sub(folders, "", message)
    clauses: list[str] = []
    for clause in _CLAUSE_END.split(message):
        remedy = next((new for key, new in _REMEDIES.items() if key in f" {clause}"), None)
        if remedy is None:
            clauses.append(_HAVE_MENUS.sub(_menus, f" {clause}")[1:])
        elif remedy:
            clauses[-1:] = [*(f"{before[:-1]}." for before in clauses[-1:]), remedy]
    return " ".join(clauses)


def _menus(flags: re.Match[str]) -> str:
    return "the menus above" if flags[0].count("--") > 1 else "its menu above"
