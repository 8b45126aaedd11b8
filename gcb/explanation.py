"""The public Explanation: the engine's, able to draw itself."""

from typing import TYPE_CHECKING

from gcb.explain import explanation

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from gcb.views.explanation_view import ExplanationView


class Explanation(explanation.Explanation):
    """One prediction with its reasons. It shows itself in a notebook, and `str` gives text."""

    def to_html(self, concept: str | None = None) -> str:
        """A self-contained page. `concept` sizes its ego-net and makes its words stand out."""
        from gcb.views.report import html_report

        # A text may hold half of a surrogate pair, which no file can.
        return html_report(self._view(concept)).encode(errors="replace").decode()

    def ego_net(self, concept: str | None = None) -> "Figure":
        """A Plotly figure of the node's neighbours, sized by what they supply of `concept`."""
        from plotly.graph_objects import Figure

        return Figure(self._view(concept).figure)

    def __str__(self) -> str:
        from gcb.views.report import text_report

        return text_report(self)

    def _repr_html_(self) -> str:
        from gcb.views.report import html_fragment

        return html_fragment(self._view(None))

    def _view(self, concept: str | None) -> "ExplanationView":
        from gcb.views.explanation_view import ExplanationView

        classified = self.classified
        name = None if concept is None else classified.concepts[classified.concept_index(concept)]
        return ExplanationView(self, name)
