"""A model behind HTTP: GET /health, POST /predict, and an OpenAPI page at /docs."""

import asyncio
import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NotRequired

import numpy as np
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field, ValidationError, create_model
from pydantic_core import ErrorDetails, to_json
from starlette.requests import ClientDisconnect
from typing_extensions import TypedDict

from gcb import progress
from gcb.addresses import is_loopback
from gcb.bottleneck.new_nodes import with_new_nodes
from gcb.errors import EncoderError, GCBError
from gcb.explain.bulk import prediction_columns
from gcb.model import Model
from gcb.readers.listed_links import direction_for
from gcb.readers.sent import Node, graph_of
from gcb.text.choice import require_readable

_MOST_WAITING = 256  # requests, each of which holds its body
_FAULTS_NAMED = 5
_EXAMPLE = {"id": "new-1", "title": "A title", "text": "Its text.", "links": []}
_REFUSALS = {
    400: "The body is not JSON",
    401: "The token is missing or wrong",
    413: "Too many bytes or rows",
    422: "A field is missing or wrong; `detail` names it",
    503: "Too many requests are waiting",
}
# FastAPI would report to OpenTelemetry if the environment told it to.
_NO_TELEMETRY = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)


@dataclass(frozen=True)
class Rules:
    """What a server accepts."""

    token: str | None = None  # without one, only requests addressed to this machine are answered
    max_rows: int = 1000
    max_bytes: int = 2**21


class Prediction(TypedDict):
    """A row of `gcb predict --reasons`, and then the facts as they were read.

    `unfamiliar` is 2 or more for rows unlike known ones.
    """

    id: str
    prediction: str
    confidence: float
    runner_up: str
    reason: str
    unfamiliar: float


class Answer(TypedDict):
    """A prediction for each node, in their order. `notes` says what became of outside links."""

    predictions: list[Prediction]
    notes: NotRequired[list[str]]


class Refusal(BaseModel):
    """The cause and the remedy."""

    detail: str


def answer(model: Model, nodes: list[Node]) -> dict[str, Any]:
    """An `Answer`. Nothing of the nodes is kept, not even their vectors."""
    if not nodes:
        return {"predictions": []}
    graph = graph_of(
        nodes, model.bottleneck.facts, direction_for(model.bottleneck.link_weights.kinds)
    )
    encoder, notes = model.bottleneck.text_encoder, progress.Notes()
    try:
        require_readable(encoder, graph.documents)
    except EncoderError:
        raise EncoderError(
            "nodes[].text: this model reads only English, and these texts are not; translate them."
        ) from None
    with progress.reporting_to(notes):
        new = with_new_nodes(model.classified, graph, encoder.embed_typed(graph.documents))
    columns = prediction_columns(new, reasons=True)
    cells = (each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values())
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]
    return {"predictions": rows} | ({"notes": notes.said} if notes.said else {})


def create_app(model: Model, rules: Rules) -> FastAPI:
    """Ready to answer at once: the encoder is loaded, or else this fails."""
    facts = dict.fromkeys(model.bottleneck.facts)
    example = _EXAMPLE | ({"facts": facts} if facts else {})
    answer(model, [Node.model_validate(example)])
    node_schema = Node.model_json_schema(ref_template="#/components/schemas/{model}")
    inner_schemas = node_schema.pop("$defs")
    app = FastAPIOffline(
        title="GCB",
        summary="Classifies texts through readable concepts, and gives the reason for each.",
        version="1",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call swagger.io
        telemetry=_NO_TELEMETRY,
    )
    listed = Field(max_length=rules.max_rows, fail_fast=True)
    shape: Any = create_model("Nodes", nodes=(list[Node], listed))
    # The encoder releases the GIL and the rest does not, so more threads would only queue for it.
    workers = ThreadPoolExecutor(min(os.cpu_count() or 1, 4) + 1)
    places = asyncio.Semaphore(_MOST_WAITING)

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Needs no token, and says nothing of the model."""
        return {"status": "ok"}

    @app.post(
        "/predict",
        response_model=Answer,
        responses={code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()},
        openapi_extra=_described(rules, node_schema, example),
    )
    async def predict(request: Request) -> Response:
        """Classify nodes, which may link to each other and to the model's own."""
        _require_permission(request, rules.token)
        body = await _body(request, rules.max_bytes)
        if places.locked():
            raise HTTPException(503, "The server is busy; try again.", {"Retry-After": "1"})
        try:
            nodes = shape.model_validate_json(body).nodes
            async with places:
                found = await asyncio.wrap_future(workers.submit(answer, model, nodes))
        except ValidationError as error:
            raise _refusal(error, rules) from None
        except GCBError as error:
            raise HTTPException(422, str(error)) from None
        return Response(to_json(found), media_type="application/json")

    app.openapi()["components"]["schemas"] |= inner_schemas
    if rules.token is not None:
        schemes = {"token": {"type": "http", "scheme": "bearer"}}
        app.openapi()["components"]["securitySchemes"] = schemes
    return app


def _require_permission(request: Request, token: str | None) -> None:
    if token is None:
        # A web page could otherwise read the answers, by pointing its own name at this machine.
        host = request.headers.get("host", "").lower()
        if not is_loopback(host[1:].partition("]")[0] if "[" in host else host.partition(":")[0]):
            raise HTTPException(
                403, "Without a token, this server answers only as localhost or 127.0.0.1."
            )
        return
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    is_right = secrets.compare_digest(given.strip().encode(), token.encode())
    if scheme.lower() != "bearer" or not is_right:
        how = "Send this server's token in the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, how, {"WWW-Authenticate": "Bearer"})


async def _body(request: Request, most: int) -> bytearray:
    """Read here, not by the framework, so that a refusal need not wait for the whole of it."""
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    try:
        if declared <= most:
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    break
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    if max(declared, len(body)) > most:
        raise HTTPException(413, f"The body is larger than {most:,} bytes; send fewer nodes.")
    return body


def _refusal(error: ValidationError, rules: Rules) -> HTTPException:
    faults = error.errors(include_url=False, include_input=False)[:_FAULTS_NAMED]
    if faults[0]["type"] == "json_invalid":
        example = '{"nodes": [{"id": "a", "text": "..."}]}'
        return HTTPException(400, f"body: {faults[0]['msg']}. Send JSON such as {example}.")
    if (faults[0]["type"], faults[0]["loc"]) == ("too_long", ("nodes",)):
        limit = f"a request may have {rules.max_rows:,} rows at most"
        return HTTPException(413, f"nodes: {limit}; send them in several.")
    return HTTPException(422, " ".join(map(_sentence, faults)))


def _sentence(fault: ErrorDetails) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
    whole = 'body (an object with the field "nodes")'
    return f"{path.removeprefix('.') or whole}: {fault['msg']}."


def _described(rules: Rules, node: dict[str, Any], example: object) -> dict[str, Any]:
    """The part of the OpenAPI description that the framework cannot see."""
    nodes = {"type": "array", "maxItems": rules.max_rows, "items": node}
    schema = {"type": "object", "required": ["nodes"], "properties": {"nodes": nodes}}
    content = {"application/json": {"schema": schema, "example": {"nodes": [example]}}}
    body = {"required": True, "description": f"{rules.max_bytes:,} bytes at most."}
    security: dict[str, Any] = {} if rules.token is None else {"security": [{"token": []}]}
    return {"requestBody": body | {"content": content}} | security
