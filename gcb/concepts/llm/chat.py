"""Many prompts to one model: announced first, sent concurrently, and each paid for once."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from gcb import progress
from gcb.atomic import replacing
from gcb.concepts.llm.prompts import SYSTEM
from gcb.concepts.llm.server import Answer, Server, server_address, server_host
from gcb.errors import ConceptError
from gcb.folders import home_folder

_AT_ONCE = 8
_BYTES_PER_TOKEN = 3.5  # between English prose and markup; bytes keep other scripts near enough
_USUAL_ANSWER_TOKENS = 150
_REJECTIONS_BEFORE_GIVING_UP = 8


@dataclass(frozen=True)
class Estimate:
    """What a job would send. Its `str` is the sentence to show beforehand."""

    model: str
    host: str
    plan: frozenset[str] = field(repr=False)  # a digest of each request to send, with its server
    tokens: int  # roughly, prompts and answers together
    cached: int  # requests whose answers are on disk

    @property
    def requests(self) -> int:
        """How many are still to be sent."""
        return len(self.plan)

    def __str__(self) -> str:
        if not self.requests:
            return f"All {self.cached:,} answers of {self.model} are cached; nothing will be sent."
        kept = f" {self.cached:,} more are answered from the cache." if self.cached else ""
        return (
            f"{self.requests:,} request{'s' * (self.requests != 1)} with text from the graph "
            f"(roughly {self.tokens:,} tokens) will go to {self.model} at {self.host}.{kept}"
        )


@dataclass(frozen=True)
class Chat:
    """Prompts to one model. With `approved`, a job that goes beyond that plan sends nothing."""

    model: str
    answer_tokens: int
    approved: frozenset[str] | None = None

    def estimate(self, prompts: Sequence[str]) -> Estimate:
        """What `answers` would send now."""
        distinct = set(prompts)
        unsent = [prompt for prompt in distinct if self._cached(prompt) is None]
        size = sum(len((SYSTEM + prompt).encode()) for prompt in unsent)
        tokens = size / _BYTES_PER_TOKEN + _USUAL_ANSWER_TOKENS * len(unsent)
        rounded = int(float(f"{tokens:.2g}"))
        plan = frozenset(map(self._digest, unsent))
        return Estimate(self.model, server_host(), plan, rounded, len(distinct) - len(unsent))

    def answers(self, prompts: Sequence[str]) -> list[Answer]:
        """An answer for each prompt, from the cache or else from the server."""
        known = {prompt: answer for prompt in prompts if (answer := self._cached(prompt))}
        unsent = [prompt for prompt in dict.fromkeys(prompts) if prompt not in known]
        if self.approved is not None and not self.approved.issuperset(map(self._digest, unsent)):
            raise ConceptError(
                f"The requests to {self.model} are no longer those that you agreed to, so nothing "
                "was sent. Read the new estimate, and agree again."
            )
        progress.note(str(self.estimate(prompts)))
        if unsent:
            with Server(self.model, self.answer_tokens) as server:
                known |= self._send(server, unsent)
            if "temperature" not in server.options:
                progress.note(f"{self.model} rejects temperature 0, so it answered at its own.")
            if any(not known[it].refusal and self._cached(it) is None for it in unsent):
                progress.note(
                    "The answers could not be kept, so another run would ask again. Free some disk "
                    "space, or set GCB_HOME to a folder that you can write to."
                )
        return [known[prompt] for prompt in prompts]

    def forget(self, prompts: Iterable[str]) -> None:
        """Drop these prompts' answers from the cache."""
        for prompt in prompts:
            with suppress(OSError):
                self._path(prompt).unlink()

    def _send(self, server: Server, prompts: list[str]) -> dict[str, Answer]:
        """Nothing waits in a queue, so an error or a cancellation stops the spending at once."""

        def ask(prompt: str) -> tuple[str, Answer]:
            answer = server.ask(prompt)
            if not answer.refusal:
                with suppress(OSError), replacing(self._path(prompt)) as file:
                    file.write(json.dumps([answer.text, answer.cut_off]).encode())
            return prompt, answer

        answers: dict[str, Answer] = {}
        waiting = iter(prompts)
        running: set[Future[tuple[str, Answer]]] = set()
        with (
            progress.stage(f"Asking {self.model}", len(prompts)) as advance,
            ThreadPoolExecutor(_AT_ONCE) as pool,
        ):
            while len(answers) < len(prompts):
                # The first request goes alone, to find out what the server accepts.
                room = (_AT_ONCE if answers else 1) - len(running)
                running |= {pool.submit(ask, prompt) for prompt in islice(waiting, room)}
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                answers |= (future.result() for future in finished)
                advance(len(finished))
                enough = len(answers) >= min(_REJECTIONS_BEFORE_GIVING_UP, len(prompts))
                if enough and all(answer.refusal for answer in answers.values()):
                    break
        if len(answers) < len(prompts):
            raise ConceptError(
                f"{server_host()} rejected all of the first {len(answers)} requests for "
                f"{self.model}: {answers[prompts[0]].refusal}"
            )
        return answers

    def _cached(self, prompt: str) -> Answer | None:
        try:
            text, cut_off = json.loads(self._path(prompt).read_bytes())
        except (OSError, ValueError, TypeError):
            return None
        return Answer(str(text), bool(cut_off))

    def _digest(self, prompt: str) -> str:
        request = [server_address(), self.model, self.answer_tokens, SYSTEM, prompt]
        return hashlib.sha256(json.dumps(request).encode()).hexdigest()

    def _path(self, prompt: str) -> Path:
        return home_folder("cache", "llm") / f"{self._digest(prompt)}.json"
