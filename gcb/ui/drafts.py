"""A visitor's unsaved edits of one model: in memory as models, on disk as a list to replay."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gcb.bottleneck.history import Edit
from gcb.errors import GCBError, ModelError
from gcb.model import Model
from gcb.ui import visitor_files
from gcb.ui.visitor_files import digest

FOLDER = "drafts"


@dataclass(frozen=True)
class _Step:
    edit: Edit
    is_note: bool  # only a new note on an edit that the saved model has already
    is_undone: bool


_STEPS = TypeAdapter(list[_Step])


class Draft:
    """The saved model and each state after it, of which the visitor sees one."""

    def __init__(self, saved: Model, path: Path, token: str) -> None:
        """Resume what the visitor with this token left of the model at `path`."""
        self.path, self._token = path, token
        self._lock = threading.RLock()  # a visitor may have several tabs
        self._warning: str | None = None
        self._is_on_disk = True
        self._states, self._at = [saved], 0
        if (content := visitor_files.read(FOLDER, self.file)) is not None:
            try:
                self._replay(_STEPS.validate_json(content), saved)
            except ValidationError:
                self._warning = "Your unsaved edits could not be read back; please make them again."

    @property
    def saved(self) -> Model:
        """The model as its file has it."""
        return self._states[0]

    @property
    def model(self) -> Model:
        """The saved model with the edits that are not undone."""
        with self._lock:
            return self._states[self._at]

    @property
    def before_last(self) -> Model:
        """What Undo would show."""
        with self._lock:
            return self._states[max(self._at - 1, 0)]

    @property
    def unsaved_edits(self) -> int:
        """How many steps Undo can take back."""
        return self._at

    @property
    def undone_edits(self) -> int:
        """How many steps Redo can bring back."""
        return len(self._states) - 1 - self._at

    def add(self, edited: Model, *, replacing_last: bool = False) -> None:
        """Make `edited` the next step, or the last one. Undone steps are forgotten."""
        with self._lock:
            kept = self._states[: self._at + 1 - (replacing_last and self._at > 0)]
            if edited.history != kept[-1].history:
                kept.append(edited)
            elif not replacing_last:
                return
            self._states, self._at = kept, len(kept) - 1
            self._write()

    def move(self, steps: int) -> None:
        """Redo so many steps, or undo them if negative."""
        with self._lock:
            if not 0 <= self._at + steps < len(self._states):
                raise ModelError(f"There is no edit to {'redo' if steps > 0 else 'undo'}.")
            self._at += steps
            self._write()

    def clear(self) -> None:
        """Forget every step, as after saving them."""
        with self._lock:
            self._states, self._at = self._states[:1], 0
            self._write()

    def follow(self, saved: Model) -> None:
        """Move the edits onto `saved`, if the model's file has been read anew."""
        with self._lock:
            if saved is not self.saved:
                self._replay(self._steps(), saved)

    def take_warning(self) -> str | None:
        """What the visitor should be told, once."""
        warning, self._warning = self._warning, None
        return warning

    def warn(self, warning: str) -> None:
        """For `take_warning`."""
        self._warning = warning

    @property
    def file(self) -> str:
        """Its name. Files whose names start with it follow the model when that is renamed."""
        return f"{_prefix(self.path)}{digest(self._token)}.json"

    def _steps(self) -> list[_Step]:
        histories = [state.history for state in self._states]
        return [
            _Step(history[-1], len(history) == len(histories[at]), at >= self._at)
            for at, history in enumerate(histories[1:])
        ]

    def _replay(self, steps: list[_Step], saved: Model) -> None:
        """The file is left alone, so that a step that fails now gets another chance."""
        states, at, failures, was_replaced = [saved], 0, [], False
        for step in steps:
            try:
                state = _taken(step, states[-1])
            except GCBError as error:
                failures.append(f"Left out: {step.edit.action}. {error}")
                continue
            if state.history == states[-1].history:
                continue
            if len(states) == 1 and not failures:
                was_replaced = state.history[-1].parent != step.edit.parent
            states.append(state)
            at += not step.is_undone
        self._states, self._at = states, at
        if failures:
            self._warning = " ".join(["Not all of your unsaved edits fit this model.", *failures])
        elif was_replaced and at:
            self._warning = "This model's file was replaced; your unsaved edits now apply to it."

    def _write(self) -> None:
        steps = self._steps()
        self.store(self.file, _STEPS.dump_json(steps) if steps else None)

    def store(self, file: str, content: bytes | None) -> None:
        """Write one of its files, or remove it for None. A failure becomes a warning."""
        try:
            if content is not None:
                visitor_files.write(FOLDER, file, content)
            else:
                for path in visitor_files.matching(FOLDER, file):
                    path.unlink(missing_ok=True)
        except OSError as error:
            if self._is_on_disk:
                self._warning = (
                    f"The server cannot store your edits ({error.strerror}). "
                    "You can go on, but they will be lost if it restarts."
                )
            self._is_on_disk = False
        else:
            self._is_on_disk = True


def move_files(old: Path, new: Path | None) -> None:
    """Let everyone's stored drafts follow a renamed model, or go with a deleted one."""
    with suppress(OSError):
        for file in visitor_files.matching(FOLDER, f"{_prefix(old)}*"):
            if new is None:
                file.unlink(missing_ok=True)
            else:
                file.replace(file.with_name(file.name.replace(_prefix(old), _prefix(new))))


def _prefix(model: Path) -> str:
    return f"{digest(str(model.parent.resolve() / model.name))}-"


def _taken(step: _Step, model: Model) -> Model:
    if not step.is_note:
        return model.replay(step.edit)
    if [edit.action for edit in model.history[-1:]] != [step.edit.action]:
        raise ModelError("The edit that your note was about is gone.")
    return model.with_note(step.edit.note)
