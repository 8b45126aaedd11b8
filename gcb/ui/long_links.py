"""A view that is too long for an address is kept on the server, and the address names it."""

import json
import re
from urllib.parse import urlencode

from gcb.errors import GCBError
from gcb.ui import visitor_files

Query = dict[str, list[str]]
FOLDER = "links"
_LONGEST = 6000  # characters; proxies refuse much longer addresses


def shortened(query: Query) -> Query | None:
    """`query`, or a short one that stands for it. None if the server cannot store it."""
    if len(urlencode(query, doseq=True, errors="backslashreplace")) <= _LONGEST:
        return query
    view = {key: values for key, values in query.items() if key != "model"}
    try:
        return {"model": query["model"], "view": [_stored(json.dumps(view))]}
    except OSError:
        return None


def expanded(query: Query) -> Query:
    """The query that a shortened one stands for."""
    if "view" not in query:
        return query
    name = query["view"][-1]
    content = visitor_files.read(FOLDER, name) if re.fullmatch("[0-9a-f]{32}", name) else None
    if content is None or visitor_files.digest(content.decode(errors="replace")) != name:
        raise GCBError(
            "This link's text is not on this server, which keeps long texts for "
            f"{visitor_files.EXPIRY_DAYS} days. Ask for a new link, or for an export."
        )
    view: Query = json.loads(content)
    return view


def _stored(view: str) -> str:
    name = visitor_files.digest(view)
    visitor_files.write(FOLDER, name, view.encode())
    return name
