"""What the Label page has open, and what each of its controls does."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import streamlit as st

from gcb.graph.graph import JOINER
from gcb.model import Model
from gcb.ui.editing import DraftControls
from gcb.ui.open_model import OpenModel
from gcb.ui.shell import open_page
from gcb.ui.sitting import Sitting, sitting_of
from gcb.ui.surface import sentence_for
from gcb.views.label_view import Findings, Question, Suspect

if TYPE_CHECKING:
    from gcb.training.labelling.curve import LearningCurve

TABS = {"queue": "Queue", "audit": "Check labels", "classes": "Classes", "progress": "Progress"}
_ABOUT_THE_NODE = ("answer", "typed", "tick", "accept", "skip")
_checks = ThreadPoolExecutor(1, "gcb-check")


@dataclass
class LabelState(DraftControls):
    """Of one tab of the browser. The answers themselves are in the `sitting`."""

    opened: OpenModel
    tab: str = "queue"
    _question: Question | None = None
    _ticks: dict[str, list[str]] = field(default_factory=dict)  # by node, so that undo finds them
    _findings: "Future[Findings] | None" = None
    _curve: "tuple[Model, Future[LearningCurve]] | None" = None

    @classmethod
    def resume(cls, opened: OpenModel) -> Self:
        state: Self | None = st.session_state.get("label")
        if state is None or state.opened.draft is not opened.draft:
            state = st.session_state.label = cls(opened, state.tab if state else "queue")
        state.opened, state._question, state._findings = opened, None, None
        return state

    @property
    def sitting(self) -> Sitting:
        return sitting_of(self.opened.draft)

    @property
    def question(self) -> Question | None:
        """Its suggestions stay as they were first shown, whatever a refit has found since."""
        node, model, shown = self.sitting.node, self.opened.model, self._question
        if node is None:
            self._question = None
        elif shown is None or (shown.node, shown.graph.classes) != (node, model.graph.classes):
            self._question = Question(model.explain(node))
        return self._question

    @property
    def ticked(self) -> list[str]:
        """The classes that accepting would give the node on show: at first, the suggested ones."""
        if (question := self.question) is None:
            return []
        names = self._ticks.get(question.node, question.suggested)
        return [name for name in question.graph.classes if name in names]

    @property
    def findings(self) -> "Future[Findings]":
        """Kept while the visitor works through them, so that no row moves under the pointer."""
        if self._findings is None:
            self._findings = _checks.submit(_findings, self.sitting)
        return self._findings

    @property
    def curve(self) -> "Future[LearningCurve]":
        model = self.opened.model
        if self._curve is None or self._curve[0] is not model:
            self._curve = model, _checks.submit(lambda: model.learning_curve)
        return self._curve[1]

    @property
    def failure(self) -> str | None:
        """Why the last refit failed."""
        return None if self.sitting.failure is None else sentence_for(self.sitting.failure)

    def still_applies(self, action: str, node: str) -> bool:
        """A key press belongs to the node that was on screen."""
        return action not in _ABOUT_THE_NODE or node == self.sitting.node

    def on_tab(self, tab: str) -> None:
        self.tab = tab if tab in TABS else self.tab
        self.on_check_again()

    def on_answer(self, node: str, label: str | list[str]) -> None:
        self.sitting.answer(node, label)
        self.opened.visitor.edited.add(self.opened.draft)

    def on_typed(self, node: str, form: dict[str, str]) -> None:
        from gcb.training.labelling.given import class_sought

        graph = self.opened.model.graph
        name = class_sought(graph, form["label"])
        if graph.label_sets is None:
            self.on_answer(node, name)
        else:
            self._ticks[node] = [*self.ticked, name]

    def on_tick(self, node: str, name: str) -> None:
        self._ticks[node] = list({*self.ticked} ^ {name})

    def on_accept(self, node: str) -> None:
        """It names no classes, as a tick may be on its way to the screen."""
        self.on_answer(node, self.ticked)

    def on_correct(self, node: str, labels: list[str]) -> None:
        if self.sitting.label_of(node) != JOINER.join(labels):
            self.on_answer(node, labels)

    def on_skip(self, node: str) -> None:
        self.sitting.skip(node)

    def on_unskip(self) -> None:
        self.sitting.ask_skipped_again()

    def on_take_back(self) -> None:
        self.sitting.take_back()

    def on_dismiss(self, node: str) -> None:
        self.sitting.dismiss(node)
        self.opened.visitor.edited.add(self.opened.draft)

    def on_check_again(self) -> None:
        self._findings = None

    def on_retry(self) -> None:
        self.sitting.failure = None

    def on_add_class(self, form: dict[str, str]) -> None:
        self.sitting.add_class(form["name"], form["description"])
        self.opened.visitor.edited.add(self.opened.draft)

    def on_rename_class(self, form: dict[str, str]) -> None:
        self._keep(self._answered().rename_class(form["class"], form["name"]))

    def on_merge_classes(self, form: dict[str, str]) -> None:
        classes, name = [form["first"], form["second"]], form["name"].strip() or form["first"]
        self._keep(self._answered().merge_classes(classes, name))

    def on_save(self, form: dict[str, str]) -> None:
        self.sitting.finish()
        self.opened.save_as(form["name"])
        self.sitting.forget()
        st.rerun()

    def on_go(self, node: str) -> None:
        open_page("Explore", {"model": self.opened.name, "node": node})

    def _answered(self) -> Model:
        self.sitting.finish()
        return self.opened.model

    def _step(self, steps: int) -> None:
        self.sitting.finish()
        super()._step(steps)


def outcome(work: "Future[Any]") -> tuple[Any, str | None]:
    """Its result, or why it failed; both are None while it runs."""
    if not work.done():
        return None, None
    try:
        return work.result(), None
    except Exception as error:
        return None, sentence_for(error)


def _findings(sitting: Sitting) -> Findings:
    from gcb.explain.suspects import suspect_frame

    model = sitting.answered_model()
    doubted, audit = model.doubted(), model.audit
    shown = doubted[: Findings.SHOWN]
    suspects = [
        Suspect(model.graph, int(audit.rows[at]), audit.suggestions[at].nonzero()[0].tolist(), why)
        for at, why in zip(shown, suspect_frame(model.classified, audit, shown).reason, strict=True)
    ]
    return Findings(model.graph, suspects, len(doubted), audit.overlaps, model.conflicting_copies())
