"""Training in its own process: it survives a reload, can be cancelled, and holds up no page."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import gcb
from gcb.folders import home_folder
from gcb.ui import saved_models
from gcb.ui.training_request import REQUEST, STATUS, TrainingRequest, TrainingStatus

_STOPPED = "Training stopped before it was done, perhaps for lack of memory. Nothing was saved."


class TrainingJob:
    """A run that has started. `name` is the saved model's once `is_over`, unless it failed."""

    def __init__(self, request: TrainingRequest, uploads: object = None) -> None:
        """`uploads` is held, so that its temporary files outlive the browser tab."""
        self.request, self._uploads = request, uploads
        self.name = request.output.stem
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

    def cancel(self) -> None:
        """Embeddings made so far stay in the cache, so a later run resumes."""
        self._process.terminate()
        self._process.wait()

    def _follow(self) -> None:
        try:
            with self._process as process, TemporaryDirectory(dir=home_folder("uploads")) as folder:
                assert process.stdin is not None
                assert process.stdout is not None
                # Its name may be taken by the time it ends, so the model waits here for one.
                trained = Path(folder, self.request.output.name)
                process.stdin.write(REQUEST.dump_json(replace(self.request, output=trained)))
                process.stdin.close()
                for line in process.stdout:
                    self.status = STATUS.validate_json(line)
                if process.wait() == 0:
                    self._keep(trained)
                else:
                    self.status.error = self.status.error or _STOPPED
        except (OSError, ValueError) as error:  # a full disk, or a status that a kill cut short
            self.status.error = f"Training stopped ({error}). Check the free disk space and memory."
        finally:
            self._uploads, self.is_over = None, True

    def _keep(self, trained: Path) -> None:
        wish, self.name = self.name, saved_models.adopt(trained, self.name)
        if self.name != wish:
            self.status.notes.insert(0, f"Another model took the name “{wish}” meanwhile.")
