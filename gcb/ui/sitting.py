"""One visitor's labelling of one model. An answer is on disk at once; refitting follows behind.

Other threads only compute. The draft changes on a page's own thread, like with any other edit.
"""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

from pydantic import TypeAdapter, ValidationError

from gcb.bottleneck.history import Edit
from gcb.errors import GCBError, ModelError
from gcb.graph.graph import JOINER, Graph
from gcb.memo import kept_on_first_argument
from gcb.model import Model
from gcb.ui import visitor_files
from gcb.ui.drafts import FOLDER, Draft
from gcb.ui.surface import sentence_for

Answer = str | list[str] | None  # as `with_labels` keeps it; None takes a label away
Answers = dict[str, Answer]  # by node id
_ANSWERS: TypeAdapter[Answers] = TypeAdapter(Answers)
_CLASSES: TypeAdapter[dict[str, str]] = TypeAdapter(dict[str, str])
_AHEAD = 40  # nodes in the queue, which must outlast the slowest refit
# A refit competes with the page for the interpreter, so it waits for a lull or for a few answers.
_LULL_SECONDS, _MOST_WAITING = 0.3, 10
_refits = ThreadPoolExecutor(2, "gcb-refit")


@dataclass(frozen=True)
class _Refit:
    """`model` is `start` with `answers`, in an edit of its own or as part of the last one.

    One that has a `new_class`, as its name and description, has no answers.
    """

    start: Model
    answers: Answers
    replaces_last: bool
    model: Model
    queue: list[str] | None = None
    new_class: tuple[str, str] | None = None


class _Step(NamedTuple):
    node: str
    earlier: Answer
    is_dismissal: bool = False


class Sitting:
    """The queue, and the answers and classes that the draft does not have yet."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._lock = draft, threading.RLock()
        self.skipped: set[str] = set()
        self.failure: Exception | None = None  # of the last refit; its answers are kept
        self._pending: Answers = {}
        self._classes: dict[str, str] = {}  # names to descriptions
        self._steps: list[_Step] = []
        self._queue: list[str] = []
        self._queued_for: Model | None = None
        self._edit: Edit | None = None  # the one that gathers this sitting's answers
        self._work: Future[_Refit] | None = None
        self._lull_from = 0.0  # on the monotonic clock
        with suppress(ValidationError):
            self._pending = _ANSWERS.validate_json(self._read("labels"))
            self._classes = _CLASSES.validate_json(self._read("classes"))

    @property
    def node(self) -> str | None:
        """The one to ask about now."""
        with self._lock:
            return next(filter(self._is_open, self._queue), None)

    @property
    def is_working(self) -> bool:
        """Whether a refit is running, or is about to."""
        return self._work is not None or self._is_due

    @property
    def coming_classes(self) -> list[str]:
        """Those that were added, and whose concepts are still being found."""
        return list(self._classes)

    @property
    def last_step(self) -> str | None:
        """The node whose answer, skip or dismissal `take_back` would undo."""
        return self._steps[-1].node if self._steps else None

    @property
    def label_count(self) -> int:
        """With the latest answers."""
        with self._lock:
            graph, pending = self._draft.model.graph, self._usable()
        had = sum(graph.label(graph.row(node)) is not None for node in pending)
        have = sum(answer is not None for answer in pending.values())
        return int((graph.labels >= 0).sum()) - had + have

    def label_of(self, node: str) -> str | None:
        """With the latest answers. Several labels are joined."""
        answer = self._answer_of(node)
        return JOINER.join(answer) if isinstance(answer, list) else answer

    def answered_model(self) -> Model:
        """With the latest answers. It waits for a refit, and leaves the draft alone."""
        with self._lock:
            model, answers = self._draft.model, self._usable()
        return model.with_labels(answers) if answers else model

    def answer(self, node: str, label: str | list[str]) -> None:
        """Raises, and changes nothing, if the model cannot take this label."""
        from gcb.training.labelling.given import answer_in, spelled
        from gcb.training.labelling.refit import require_default_recipe

        with self._lock:
            model = self._draft.model
            require_default_recipe(model.classified)
            answer = spelled(model.graph, answer_in(model.graph, label))
            self._steps.append(_Step(node, self._answer_of(node)))
            self._note(node, answer)

    def add_class(self, name: str, description: str) -> None:
        """Raises, and changes nothing, if the model cannot take this class."""
        from gcb.training.labelling.classes import class_added
        from gcb.training.labelling.refit import require_default_recipe

        with self._lock:
            model = self._draft.model
            require_default_recipe(model.classified)
            graph = model.graph
            for each in (*self._classes.items(), (name, description)):
                graph = class_added(graph, *each)
            self._classes[graph.classes[-1]] = description
            self._write_classes()

    def skip(self, node: str) -> None:
        with self._lock:
            self._steps.append(_Step(node, self._answer_of(node)))
            self.skipped.add(node)
            if self.node is None:  # the queue has run out, but the graph may have more
                self._queued_for = None

    def dismiss(self, node: str) -> None:
        """Vouch for a label that the audit doubts."""
        with self._lock:
            self.finish()
            self._draft.add(self._draft.model.confirm_labels([node]))
            self._steps.append(_Step(node, self._answer_of(node), is_dismissal=True))

    def is_dismissed(self, node: str) -> bool:
        model = self._draft.model
        return model.graph.row(node) in model.confirmed_rows

    def ask_skipped_again(self) -> None:
        with self._lock:
            self._queue, self.skipped = [*self._queue, *sorted(self.skipped)], set()

    def take_back(self) -> None:
        """Undo the last step. A node that is left without a label is asked about next."""
        with self._lock:
            if not self._steps:
                raise ModelError("There is no answer to undo.")
            node, earlier, is_dismissal = self._steps.pop()
            if is_dismissal:
                self.finish()
                last = [edit.call for edit in self._draft.model.history[-1:]]
                if self._draft.unsaved_edits and last == [("confirm_labels", [node])]:
                    self._draft.move(-1)
            self.skipped.discard(node)
            self._queue.insert(0, node)
            if self._answer_of(node) != earlier:
                self._note(node, earlier)

    def keep_up(self) -> None:
        """Take in a finished refit, and start the next if one is due. It never waits."""
        with self._lock:
            if self._work is not None and self._work.done():
                self._collect()
            may_wait = self.node is not None and len(self._pending) < _MOST_WAITING
            if may_wait and time.monotonic() < self._lull_from:
                return
            if self._is_due and self._work is None:
                skipped = {*self.skipped, *filter(None, [self.node])}
                self._work = _refits.submit(_with_queue, self._plan(), self._draft, skipped)

    def finish(self) -> None:
        """Put every answer and class into the draft now."""
        with self._lock:
            if (self._pending or self._classes) and self._work is not None:
                self._collect()
            while self._pending or self._classes:
                self._take(_refitted(self._plan(), self._draft))

    def forget(self) -> None:
        """After saving, the answers belong to another model."""
        with self._lock:
            self._steps, self._queue, self._queued_for, self._work = [], [], None, None

    @property
    def _is_due(self) -> bool:
        model = self._draft.model
        is_behind = bool(self._pending or self._classes) or self._queued_for is not model
        return is_behind and self.failure is None and model.bottleneck.quotes

    def _answer_of(self, node: str) -> Answer:
        graph = self._draft.model.graph
        row = graph.row(node)
        given: Answer = graph.label(row)
        if given is not None and graph.label_sets is not None:
            given = [graph.classes[at] for at in graph.labels_of(row)]
        return self._pending.get(node, given)

    def _is_open(self, node: str) -> bool:
        is_known = node in self._draft.model.graph.row_of  # the file may have been replaced
        return is_known and node not in self.skipped and self.label_of(node) is None

    def _usable(self) -> Answers:
        graph = self._draft.model.graph
        return {
            node: label
            for node, label in self._pending.items()
            if node in graph.row_of and _suits(graph, label)
        }

    def _plan(self) -> _Refit:
        """Its `model` is still the one to add the answers to."""
        draft, answers = self._draft, self._usable()
        if lost := len(self._pending) - len(answers):
            draft.warn(f"{lost:,} of your labels name a node or class that is gone from the model.")
            self._pending = dict(answers)
            self._write()
        model = draft.model
        if self._classes:  # first, or a run of answers would keep them waiting
            return _Refit(model, {}, False, model, new_class=next(iter(self._classes.items())))
        joins = bool(answers and draft.unsaved_edits) and model.history[-1] is self._edit
        return _Refit(model, answers, joins, draft.before_last if joins else model)

    def _collect(self) -> None:
        assert self._work is not None
        work, self._work = self._work, None
        try:
            self._take(work.result())
        except Exception as error:
            self.failure = error

    def _take(self, refit: _Refit) -> None:
        if refit.start is not self._draft.model:
            return  # it was edited meanwhile, so the answers go into the next refit
        if refit.model is not refit.start:
            self._draft.add(refit.model, replacing_last=refit.replaces_last)
            is_emptied = len(refit.model.history) < len(refit.start.history)
            self._edit = None if is_emptied or refit.new_class else refit.model.history[-1]
        if refit.answers:
            self._pending = dict(p for p in self._pending.items() if p not in refit.answers.items())
            self._write()
        if refit.new_class:
            del self._classes[refit.new_class[0]]
            self._write_classes()
        if refit.queue is not None:
            self._queue = [*filter(None, [self.node]), *refit.queue]  # the one on show stays
            self._queued_for = self._draft.model

    def _note(self, node: str, label: Answer) -> None:
        self._pending[node] = label
        self._lull_from = time.monotonic() + _LULL_SECONDS
        self._write()

    def _read(self, kind: str) -> bytes:
        return visitor_files.read(FOLDER, f"{self._draft.file}.{kind}") or b"{}"

    def _write(self) -> None:
        content = _ANSWERS.dump_json(self._pending) if self._pending else None
        self._draft.store(f"{self._draft.file}.labels", content)

    def _write_classes(self) -> None:
        content = _CLASSES.dump_json(self._classes) if self._classes else None
        self._draft.store(f"{self._draft.file}.classes", content)


@kept_on_first_argument
def sitting_of(draft: Draft) -> Sitting:
    """The same for all of a visitor's tabs."""
    return Sitting(draft)


def finish_labelling(draft: Draft) -> None:
    """Before another page shows the model. Answers that fail now stay for the Label page."""
    with suppress(GCBError):
        sitting_of(draft).finish()


def _suits(graph: Graph, answer: Answer) -> bool:
    if not isinstance(answer, list):
        return answer in (None, *graph.classes)
    return set(answer) <= set(graph.classes) and (graph.label_sets is not None or len(answer) == 1)


def _refitted(plan: _Refit, draft: Draft) -> _Refit:
    if plan.new_class:
        try:
            return replace(plan, model=plan.model.add_class(*plan.new_class))
        except Exception as error:  # unlike a label it is dropped, so that it holds up no answer
            draft.warn(f"The class “{plan.new_class[0]}” was not added. {sentence_for(error)}")
            return plan
    earlier = cast(Answers, plan.start.history[-1].call[1]) if plan.replaces_last else {}
    return replace(plan, model=plan.model.with_labels(earlier | plan.answers))


def _with_queue(plan: _Refit, draft: Draft, skipped: set[str]) -> _Refit:
    model = _refitted(plan, draft).model
    _ = model.classified.speaks_for, model.scores  # so that no key press waits for them
    queue = model.to_label(_AHEAD, skip=skipped & model.graph.row_of.keys())
    return replace(plan, model=model, queue=queue)
