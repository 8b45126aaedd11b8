"""Settling which column plays each role: by what the user says, by name, and then by content."""

import re
from dataclasses import dataclass, field
from typing import Any

from gcb.errors import GraphError
from gcb.readers.columns import (
    EDGE_ROLES,
    NODE_ROLES,
    SURE_RANKS,
    Columns,
    asked_for,
    best_named,
    name_key,
    ranked,
)
from gcb.readers.edge_tables import end_columns
from gcb.readers.id_columns import id_columns
from gcb.readers.kept_columns import Kept, kept_columns
from gcb.readers.label_columns import class_columns
from gcb.readers.link_columns import link_columns, may_be_counts
from gcb.readers.options import Options
from gcb.readers.profiles import Profile, Profiles
from gcb.readers.splits import SPLIT_WORDS, mask_columns
from gcb.readers.table import Tables
from gcb.wording import listed

_ENOUGH_TO_TELL = 20  # rows; in fewer, values may differ or repeat by chance
_SPREAD_ROLES = ("label", "keywords", "links")  # which take every column under their header
_LINK_DETAILS = {  # among the nodes, a bare `type` or `weight` is their own
    "link_type": "(edge|link|relation|relationship) ?type",
    "link_weight": "(edge|link) ?weight",
}
_TEXT_WORD = re.compile(r"\b(text|abstract|description|body|content|message)\b")
_CLASS_WORD = re.compile(r"\b(type|category|class|labels?|topic|tags?|kind|genre|group)\b")


@dataclass(frozen=True)
class Roles:
    """The columns that fit each role: none, one, or several if it is ambiguous."""

    tables: Tables
    found: dict[str, list[str]]
    kept: Kept
    chosen: Columns
    together: dict[str, list[str]] = field(default_factory=dict)  # all, where one is found of many
    guessed: set[str] = field(default_factory=set)  # the roles that content alone decided

    @property
    def columns(self) -> Columns:
        """None where no column fits, or several do."""
        names: dict[str, Any] = {r: own[0] for r, own in self.found.items() if len(own) == 1}
        names |= {role: tuple(own) for role, own in self.together.items() if len(own) > 1}
        return Columns(**names)

    def one(self, role: str) -> str | None:
        """The role's column, if exactly one fits."""
        return self.found[role][0] if len(self.found[role]) == 1 else None

    def every(self, role: str) -> list[str]:
        """All the columns that are read for the role."""
        names = self.columns.names(role)
        if role not in _SPREAD_ROLES:
            return list(names)
        return list(dict.fromkeys(r for n in names for r in self.tables.nodes.repeats_of(n)))

    @property
    def link_details(self) -> list[str]:
        """The node table's columns that give the links of their row a type or a weight."""
        if self.tables.edges is not None or not self.found["links"]:
            return []
        found, names = [], self.tables.nodes.columns
        for role, usual in _LINK_DETAILS.items():
            if (wanted := getattr(self.chosen, role)) is None:
                found += [name for name in names if re.fullmatch(usual, name_key(name))][:1]
            elif wanted:
                found += asked_for(wanted, names, role.replace("_", " "), self.tables.nodes.name)[
                    :1
                ]
        return [name for name in found if name not in self.kept.facts.values()]

    @property
    def spare(self) -> list[str]:
        """The node table's columns that have no role, whether or not they are kept."""
        nodes = self.tables.nodes
        used = {name for role in NODE_ROLES for name in self.every(role)}
        used |= set(self.link_details)
        used |= set() if self.every("split") else mask_columns(nodes).keys()
        return [name for name in nodes.named_columns if name not in used]

    def doubt(self, role: str) -> str:
        """Why the role has no column, and what to do about it."""
        edges = self.tables.edges
        table = edges if edges is not None and role in EDGE_ROLES else self.tables.nodes
        if self.found[role]:
            cause = f"{table.name}: any of {listed(self.found[role], 10)} could be the {role}"
        else:
            cause = f"{table.name} has no {role} column"
        return f"{cause}; {table.columns_found}. Name the right one with --{role}-column."

    def require(self, role: str) -> str:
        """The role's one column, or an error that asks for it."""
        if (name := self.one(role)) is None:
            raise GraphError(self.doubt(role))
        return name


def recognise(tables: Tables, options: Options) -> Roles:
    """Each step fills one role that the user left open, from the columns that are still free."""
    chosen = options.columns
    roles, profiles = _as_chosen(tables, options), Profiles(tables.nodes)
    found = roles.found
    steps = (
        ("text", _text_by_name),
        ("label", _label_by_name),
        ("split", lambda roles, _: best_named(_free(roles), "split")),
        ("keywords", lambda roles, _: best_named(_free(roles), "keywords")),
        ("title", _title_by_name),
        ("text", _text_by_content),
        ("id", _id),
        ("links", _links),
        ("label", _label_by_content),
    )
    for role, step in steps:
        if getattr(chosen, role) is None:
            found[role] = step(roles, profiles)
    if chosen.title is None and not found["title"] and "label" in roles.guessed:
        found["title"] = [name for name in _free(roles) if _is_caption(name, profiles[name])][:1]
    if tables.edges is not None:
        ids = tables.nodes.names(tables.edges_name_column or roles.one("id"))
        found |= end_columns(tables.edges, chosen, ids)
    return roles


def _as_chosen(tables: Tables, options: Options) -> Roles:
    nodes, chosen = tables.nodes, options.columns
    roles = Roles(tables, {role: [] for role in NODE_ROLES}, kept_columns(nodes, options), chosen)
    for role in NODE_ROLES:
        matches = [asked_for(n, nodes.columns, role, nodes.name) for n in chosen.names(role)]
        if role in _SPREAD_ROLES:
            matches = [_without_repeats(roles, names) for names in matches]
        if len(matches) > 1 and all(len(names) == 1 for names in matches):
            roles.together[role] = [names[0] for names in matches]
        roles.found[role] = max(matches, key=len, default=[])
    return roles


def _without_repeats(roles: Roles, names: list[str]) -> list[str]:
    later = {repeat for name in names for repeat in roles.tables.nodes.repeats_of(name)[1:]}
    return [name for name in names if name not in later]


def _free(roles: Roles, *also: str) -> list[str]:
    """The columns that no role has taken, but for the roles in `also`; of repeats, the first."""
    nodes = roles.tables.nodes
    taken = {name for role in NODE_ROLES if role not in also for name in roles.every(role)}
    taken |= {*mask_columns(nodes), *roles.link_details}
    facts = (column for column in roles.kept.facts.values() if name_key(column) != "id")
    taken |= {name for column in facts for name in nodes.repeats_of(column)}
    return _without_repeats(roles, [name for name in nodes.columns if name not in taken])


def _text_by_name(roles: Roles, profiles: Profiles) -> list[str]:
    free = _free(roles)
    ranks = [[n for n in rank if not profiles.is_empty(n)] for rank in ranked(free, "text")]
    if ranks[0]:
        return [r for name in ranks[0] for r in roles.tables.nodes.repeats_of(name)]
    likely = [n for n in free if _TEXT_WORD.search(name_key(n)) and profiles[n].is_prose]
    likely = [n for n in likely if not any(ranked([n], "title")[:SURE_RANKS])]
    ranks.insert(SURE_RANKS, _longest(likely, profiles))
    return next(filter(None, ranks), best_named(free, "text"))


def _text_by_content(roles: Roles, profiles: Profiles) -> list[str]:
    named, title = roles.found["text"], roles.one("title")
    is_sure = bool(named) and name_key(named[0]) in ("text", "texts")
    if is_sure or any(profiles[name].words >= 1.9 for name in named):
        return named
    free = [name for name in _free(roles) if name not in named]
    longer = [n for n in free if not title or profiles[n].length > 1.5 * profiles[title].length]
    prose = [name for name in longer if profiles[name].is_prose]
    if not (prose or named or title):
        prose = [name for name in free if profiles[name].is_wordy]
    if not prose:
        return named
    roles.guessed.add("text")
    return _longest(prose, profiles)


def _longest(names: list[str], profiles: Profiles) -> list[str]:
    """Those that no other is twice as long as."""
    most = max((profiles[name].length for name in names), default=0)
    return [name for name in names if 2 * profiles[name].length > most]


def _title_by_name(roles: Roles, profiles: Profiles) -> list[str]:
    names = best_named(
        [n for n in _free(roles, "id") if not _is_about_another(n, profiles)], "title"
    )
    # A subject is an e-mail's title but a paper's class, and then it must not be model input.
    if names and name_key(names[0]) in ("subject", "name") and _repeats_much(profiles[names[0]]):
        return []
    return names


def _is_about_another(name: str, profiles: Profiles) -> bool:
    """Such as the title of a ticket's milestone, or of a paper's journal."""
    return name_key(name).endswith(" title") and profiles[name].variety <= 0.5


def _repeats_much(profile: Profile) -> bool:
    if len(profile.values) < _ENOUGH_TO_TELL:
        return profile.is_class_like and profile.variety < 0.4
    return profile.variety < 0.25


def _label_by_name(roles: Roles, profiles: Profiles) -> list[str]:
    """The best-named column whose values can be classes, or else just the best-named."""
    ranks = ranked(_free(roles), "label")
    ranks[-1] = [name for name in ranks[-1] if not profiles.is_empty(name)]
    usable = ([n for n in rank if not _is_no_label(n, roles, profiles)] for rank in ranks)
    best, names = next(filter(None, ranks), []), next(filter(None, usable), [])
    if names and names != best and name_key(best[0]) == "label":
        roles.guessed.add("label")
    return names or best


def _is_no_label(name: str, roles: Roles, profiles: Profiles) -> bool:
    """The same on every node, as a database's node type is, or different on each, as a caption."""
    if _is_caption(name, profiles[name]):
        return True
    columns = roles.tables.nodes.repeats_of(name)
    if roles.tables.is_sample or any(
        profiles[c].distinct != 1 or profiles[c].filled < 0.8 for c in columns
    ):
        return False
    cells = profiles.table.brief(name)
    return len(profiles[name].values) > 2 and cells[~cells.isin(["", name])].nunique() == 1


def _is_caption(name: str, profile: Profile) -> bool:
    """Gephi and yEd call a node's name its label, and keep the class in another column."""
    is_varied = profile.variety > 0.9 and len(profile.values) >= 5
    return name_key(name) == "label" and is_varied and profile.share(r"\[.*|.*[;|].*") < 0.5


def _label_by_content(roles: Roles, profiles: Profiles) -> list[str]:
    named = roles.found["label"]
    if named and not all(_is_no_label(name, roles, profiles) for name in named):
        return named
    free = _free(roles, "keywords")
    flags, are_classes = class_columns(free, profiles)
    fitting = [name for name in free if name not in flags and _may_be_label(name, profiles[name])]
    telling = [name for name in fitting if _CLASS_WORD.search(name_key(name))]
    subjects = [name for name in fitting if name_key(name) == "subject"]
    # Numbers that repeat are more often counts, sizes or colours than classes.
    worded = [
        n for n in fitting if n in telling or not (profiles[n].is_whole or profiles[n].is_flag)
    ]
    if flags and (are_classes or not (worded or named)):
        roles.together["label"] = flags
        names = flags[:1]
    elif named and len(profiles[named[0]].values) * profiles[named[0]].variety < _ENOUGH_TO_TELL:
        names = worded if telling else []
    else:
        names = subjects or [*(worded or fitting), *flags]
    if len(names) == 1:
        roles.guessed.add("label")
        roles.found["keywords"] = [name for name in roles.found["keywords"] if name not in names]
    return names or named


def _may_be_label(name: str, profile: Profile) -> bool:
    if not profile.is_class_like or re.search(r"(^| )(id|key|index)$", name_key(name)):
        return False
    if name_key(name) in ("keywords", "key words") or (profile.is_whole and profile.distinct > 100):
        return False
    return not profile.values.str.lower().isin(SPLIT_WORDS).all()


def _id(roles: Roles, profiles: Profiles) -> list[str]:
    tables = roles.tables
    if tables.edges_name_column and "id" in tables.nodes.columns:
        return ["id"]
    # A name can be both the id and the title. No other column serves twice unasked.
    names = [n for n in _free(roles, "title") if n not in roles.found["text"]]
    names = [
        n for n in names if n not in roles.found["title"] or tables.edges or name_key(n) == "name"
    ]
    if tables.nodes.index_column in names and "id" not in map(name_key, names):
        return [tables.nodes.index_column or ""]
    return id_columns(names, profiles, roles.one("text") or roles.one("title"), tables.edges)


def _links(roles: Roles, profiles: Profiles) -> list[str]:
    if roles.tables.edges is not None:
        return []
    free = _free(roles)
    named = [n for n in best_named(free, "links") if not may_be_counts(n, profiles[n])]
    if (id_column := roles.one("id")) is None:
        return named
    others = link_columns([name for name in free if name not in named], profiles, id_column)
    if others and not named:
        roles.guessed.add("links")
    roles.together["links"] = [name for name in free if name in (*named, *others)]
    return roles.together["links"][:1]
