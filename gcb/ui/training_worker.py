"""The training process: a request on standard input, a status a line on standard output."""

import sys
from contextlib import redirect_stdout
from typing import BinaryIO

from gcb import progress
from gcb.errors import GCBError
from gcb.ui.remedies import for_visitors
from gcb.ui.training_request import REQUEST, STATUS, TrainingRequest, TrainingStatus


class _Reporter:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe, self._status = pipe, TrainingStatus()

    def advance(self, stage: str, done: int, total: int) -> None:
        status = self._status
        if stage != status.stage and status.total and status.stage not in status.finished_stages:
            status.finished_stages.append(status.stage)
        status.stage, status.done, status.total = stage, done, total
        self._send()

    def note(self, message: str) -> None:
        self._status.notes.append(for_visitors(message))
        self._send()

    def fail(self, message: str) -> None:
        self._status.error = for_visitors(message)
        self._send()

    def _send(self) -> None:
        self._pipe.write(STATUS.dump_json(self._status) + b"\n")
        self._pipe.flush()


def _train(request: TrainingRequest) -> None:
    with progress.stage("Reading the graph"):
        from gcb.api import train
        from gcb.concepts.llm import LLMSource
        from gcb.model import load

        graph = request.graph.read()
    source = None
    if request.llm is not None:
        source = LLMSource(request.llm, request.about, approved=request.approved)
    model = train(
        graph,
        classes=request.classes,
        concepts=request.concepts,
        recipe=request.recipe,
        concept_list=request.concept_list,
        source=source,
        keep=None if request.keep is None else load(request.keep),
        all_labels=request.all_labels,
    )
    with progress.stage("Saving the model"):
        model.save(request.output)


def main() -> int:
    """Carry out one request, and return the exit status."""
    reporter = _Reporter(sys.stdout.buffer)
    try:
        # A library's own prints must not get between the status lines.
        with redirect_stdout(sys.stderr), progress.reporting_to(reporter):
            _train(REQUEST.validate_json(sys.stdin.buffer.read()))
    except GCBError as error:
        reporter.fail(str(error))
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
