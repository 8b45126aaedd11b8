"""The usual endpoint: FastAPI, sentence-transformers' defaults and a logistic regression."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import joblib
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sentence_transformers import SentenceTransformer

from gcb.graph.graph import document

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Node(BaseModel):
    id: str
    title: str = ""
    text: str = ""
    links: list[str] = []


class Nodes(BaseModel):
    nodes: list[Node]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("classifier", type=Path)
    parser.add_argument("--port", type=int, required=True)
    options = parser.parse_args()
    encoder, classifier = SentenceTransformer(ENCODER), joblib.load(options.classifier)
    app = FastAPI()

    @app.post("/predict")
    def predict(body: Nodes) -> dict[str, Any]:
        vectors = encoder.encode([document(node.title, node.text) for node in body.nodes])
        found = zip(body.nodes, classifier.predict_proba(vectors), strict=True)
        rows = [
            {
                "id": node.id,
                "prediction": str(classifier.classes_[shares.argmax()]),
                "confidence": float(shares.max()),
            }
            for node, shares in found
        ]
        return {"predictions": rows}

    uvicorn.run(app, host="127.0.0.1", port=options.port, log_level="warning", access_log=False)


if __name__ == "__main__":
    main()
