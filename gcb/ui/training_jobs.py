"""Training in its own process: it survives a reload, can be cancelled, and holds up no page."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import gcb
from gcb.ui.training_request import REQUEST, STATUS, TrainingRequest, TrainingStatus

_STOPPED = "Training stopped before it was done, perhaps for lack of memory. Nothing was saved."


class TrainingJob:
    def __init__(self, request: TrainingRequest, uploads: object = None) -> None:
        """`uploads` is held, so that its temporary files outlive the browser tab."""
        self.request, self._uploads = request, uploads
        self.status = TrainingStatus()
        self.is_over = False
        # A clone that was never installed must be found too, and the working folder must not.
        search_path = filter(None, [str(Path(gcb.__file__).parents[1]), os.getenv("PYTHONPATH")])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gcb.ui.training_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
        )
        threading.Thread(target=self._follow, daemon=True).start()

    @property
    def name(self) -> str:
        return self.request.output.stem

    def cancel(self) -> None:
        """Embeddings made so far stay in the cache, so a later run resumes."""
        self._process.terminate()
        self._process.wait()

    def _follow(self) -> None:
        with self._process as process:
            assert process.stdin is not None
            assert process.stdout is not None
            process.stdin.write(REQUEST.dump_json(self.request))
            process.stdin.close()
            for line in process.stdout:
                self.status = STATUS.validate_json(line)
        if process.returncode and not self.status.error:
            self.status = replace(self.status, error=_STOPPED)
        self._uploads, self.is_over = None, True
