"""One OpenAI-compatible server, as the environment names it, and the requests made to it."""

import os
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self
from urllib.parse import urlsplit

from gcb.concepts.llm.prompts import SYSTEM
from gcb.errors import ConceptError

_OPENAI = "https://api.openai.com/v1"
_RETRIES = 4
_SHORTEST_SECRET = 8  # local servers take stand-ins such as "x", which must not be blotted out
_ABOUT_THIS_MACHINE = ("OS", "Arch", "Runtime", "Runtime-Version")  # headers that the client adds


@dataclass(frozen=True)
class Answer:
    """What came back for one prompt."""

    text: str
    cut_off: bool = False
    refusal: str = ""  # why the server rejected this one request, such as its length


def server_address() -> str:
    """The API's address: that of `OPENAI_BASE_URL`, or else OpenAI's."""
    return os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or _OPENAI


def server_host() -> str:
    """The part of the address that may be shown: the rest can hold a password."""
    try:
        parts = urlsplit(server_address())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.netloc.rpartition("@")[2]
    except ValueError:
        pass
    raise ConceptError("OPENAI_BASE_URL is not a web address; write it as http://HOST:PORT/v1.")


class Server:
    """Asks at temperature 0 for JSON, and goes without either if the server rejects it.

    No request goes without a cap on the answer's length, since that bounds what it can cost.
    """

    def __init__(self, model: str, answer_tokens: int) -> None:
        import openai

        self._model, self._host = model, server_host()
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not self._key and server_address() == _OPENAI:
            raise ConceptError(
                f"To use {model}, set OPENAI_API_KEY, or set OPENAI_BASE_URL to your own server."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConceptError("OPENAI_API_KEY holds a character that no key has; copy it again.")
        self._client = openai.OpenAI(
            api_key=self._key or "unused", base_url=server_address(), max_retries=_RETRIES
        )
        # In the order in which they are given up when a rejection names none of them.
        self.options: dict[str, Any] = {
            "response_format": {"type": "json_object"},
            "temperature": 0,
            "max_tokens": answer_tokens,
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._client.close()

    def ask(self, prompt: str) -> Answer:
        """One prompt's answer. Raises for a fault that would meet every prompt."""
        import openai

        options = dict(self.options)
        while True:
            try:
                reply = self._client.chat.completions.create(
                    model=self._model,
                    messages=[
                        {"role": "system", "content": SYSTEM},
                        {"role": "user", "content": prompt},
                    ],
                    extra_headers={f"X-Stainless-{it}": openai.omit for it in _ABOUT_THIS_MACHINE},
                    **options,
                )
            except openai.APIStatusError as error:
                reason = self._without_key(error.message)
                if error.status_code not in (400, 413, 422):
                    # The client's own error is left out of the chain, since it may quote the key.
                    raise self._failure(error.status_code, reason) from None
                if not _give_way(options, reason):
                    return Answer("", refusal=" ".join(reason.split())[:300])
            except openai.APIConnectionError:
                raise ConceptError(
                    f"{self._host} did not answer in {_RETRIES + 1} tries; check OPENAI_BASE_URL "
                    "and that the server is running. Answers so far are kept."
                ) from None
            except (openai.APIError, ValueError):
                raise self._not_compatible() from None
            else:
                self.options = options
                return self._answer(reply)

    def _answer(self, reply: Any) -> Answer:
        # The client does not validate, so a web page or any JSON arrives here as it came.
        choices = getattr(reply, "choices", None)
        if not isinstance(choices, list):
            raise self._not_compatible()
        choice = choices[0] if choices else None
        content = getattr(getattr(choice, "message", None), "content", None)
        text = content.encode(errors="replace").decode() if isinstance(content, str) else ""
        return Answer(self._without_key(text), getattr(choice, "finish_reason", "") == "length")

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text

    def _not_compatible(self) -> ConceptError:
        return ConceptError(
            f"{self._host} answered with something other than a chat completion; check that "
            "OPENAI_BASE_URL is the server's API address, which usually ends in /v1."
        )

    def _failure(self, status: int, reason: str) -> ConceptError:
        if status in (401, 403):  # their text often quotes a part of the key
            return ConceptError(
                f"{self._host} refused access to {self._model} (HTTP {status}); check "
                "OPENAI_API_KEY."
            )
        if status == 404:
            return ConceptError(
                f"{self._host} has no model {self._model!r} at that address (HTTP 404); check the "
                "name, and that OPENAI_BASE_URL ends in /v1."
            )
        return ConceptError(
            f"{self._host} failed with HTTP {status} ({' '.join(reason.split())[:300]}). Answers "
            "so far are kept, so running again continues from here."
        )


def _give_way(options: dict[str, Any], reason: str) -> bool:
    """Change the option that a rejection names, or else the next. False if none is left."""
    negotiable = [name for name in options if name != "max_completion_tokens"]
    if not negotiable:
        return False
    name = next((name for name in negotiable if name in reason), negotiable[0])
    value = options.pop(name)
    if name == "max_tokens":
        options["max_completion_tokens"] = value  # the name that newer models require
    return True
