"""The words behind a concept: quotes with exact shares, or else the sentences most like it."""

from dataclasses import dataclass

from gcb.explain.explanation import Explanation, Source
from gcb.explain.sentences import Sentence, in_context
from gcb.graph.egonet import NEW_NODE
from gcb.memo import kept_on_first_argument
from gcb.views.marks import MarkedText, Stretch, marked, overlapping, span_of
from gcb.views.templates import heading

_SOURCES_SHOWN = 4
_QUOTES_SHOWN = 3  # of one neighbour
_SLIGHT = 0.05  # of a neighbour's share
_CONTEXT = 42  # characters on each side of a quote


@dataclass(frozen=True)
class QuoteRow:
    """Words of one text, in which one or more of a concept's phrases overlap."""

    context: tuple[str, str, str]  # the words before, the quote, and those after
    share: float  # of the concept
    phrases: tuple[str, ...]


@dataclass(frozen=True)
class SourceRow:
    """A node that supplies a concept."""

    node: str
    title: str
    share: float
    is_self: bool
    quotes: tuple[QuoteRow, ...] = ()
    unquoted: float = 0  # the share of its further quotes
    sentence: str = ""  # without quotes, its best match; empty when that is weak
    title_matches: bool = False


@kept_on_first_argument
def sources_of(explanation: Explanation, concept: str) -> list[SourceRow]:
    """The main ones, the largest share first. Every mark in the node's own text is among them."""
    graph, rows = explanation.classified.graph, []
    main = explanation.sources(concept, _SOURCES_SHOWN)
    if main and explanation.classified.bottleneck.quotes and explanation.node not in dict(main):
        own = float(explanation.shares(concept)[1][0])
        main += [Source(explanation.node, own)] if own else []
    column = explanation.classified.column_of(concept)
    own_title = f"Its column “{column}”" if column else "Its own text"
    for node, share in main:
        is_self = node == explanation.node
        row = explanation.focus.row if is_self else graph.row(node)
        about = node, own_title if is_self else heading(graph, row, 80), share, is_self
        if explanation.classified.bottleneck.quotes:
            quotes = _quotes(explanation, concept, row)
            large = [quote for quote in quotes[:_QUOTES_SHOWN] if quote.share >= _SLIGHT * share]
            shown = quotes if is_self else large or quotes[:1]
            rest = sum(quote.share for quote in quotes[len(shown) :])
            rows.append(SourceRow(*about, tuple(shown), rest))
            continue
        title, *sentences = _sentences(explanation, concept, row)
        best = max((s for s in sentences if s.highlighted), key=lambda s: s.match, default=None)
        sentence = best.text if best else title.text if is_self and title.highlighted else ""
        matches = title.highlighted and not is_self
        rows.append(SourceRow(*about, sentence=sentence, title_matches=matches))
    return rows


def marked_text(explanation: Explanation, row: int, concept: str | None) -> MarkedText:
    """A node's quotes of every concept. A model without quotes marks the best matches of one."""
    if explanation.classified.bottleneck.quotes:
        return _quoted_text(explanation, row)
    chosen = () if concept is None else (explanation.classified.concept_index(concept),)
    title, *text = (
        (Stretch(sentence.text, chosen if sentence.highlighted else ()),) if sentence.text else ()
        for sentence in _sentences(explanation, concept, row)
    )
    return MarkedText(title, sum(text, ()))


@kept_on_first_argument
def marked_cells(explanation: Explanation) -> dict[str, tuple[Stretch, ...]]:
    """The node's cell in each kept column, with the values that count for a concept marked."""
    row, classified = explanation.focus.row, explanation.classified
    if row == NEW_NODE:
        return {}
    stated = [at for at in explanation.sourced if classified.bottleneck.concepts[at].column]
    uses = [(at, use) for at in stated for use in explanation.trace.uses(at)]
    return {
        name: marked(
            cells[row], cells[row], [pair for pair in uses if pair[1].column == name]
        ).title
        for name, cells in classified.graph.columns.items()
    }


@kept_on_first_argument
def _quoted_text(explanation: Explanation, row: int) -> MarkedText:
    """Words of several concepts are marked for the one through which they push hardest."""
    pushes, classes = explanation.class_contributions, explanation.speaks_for
    focus, uses = explanation.focus, explanation.trace.uses_in(row)
    uses.sort(key=lambda pair: -pair[1].share * pushes[pair[0], classes[pair[0]]])
    return marked(focus.title_and_text(row)[0], focus.passage(row), uses)


def _quotes(explanation: Explanation, concept: str, row: int) -> list[QuoteRow]:
    at, passage = explanation.classified.concept_index(concept), explanation.focus.passage(row)
    if column := explanation.classified.column_of(concept):
        passage = explanation.classified.graph.columns[column][row]
    quotes = [
        QuoteRow(
            in_context(passage, *span_of(run), _CONTEXT),
            sum(use.share for _, use in run),
            tuple(use.phrase for _, use in sorted(run, key=lambda pair: -pair[1].share)),
        )
        for run in overlapping((at, use) for use in explanation.trace.uses(at, row=row))
    ]
    return sorted(quotes, key=lambda quote: -quote.share)


def _sentences(explanation: Explanation, concept: str | None, row: int) -> list[Sentence]:
    # Browsing never downloads: without the encoder, nothing is highlighted.
    if concept is not None and explanation.classified.bottleneck.text_encoder.is_here:
        return explanation.sentences(concept, explanation.node_id(row))
    title, text = explanation.focus.title_and_text(row)
    return [Sentence(title), Sentence("" if text == title else text)]
