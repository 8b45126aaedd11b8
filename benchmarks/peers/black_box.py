"""CSV files to a saved black box: sentence-transformers' defaults, then a PyG GCN."""

import sys
from pathlib import Path

import pandas as pd
import torch
from torch import Tensor
from torch_geometric.nn import GCN
from torch_geometric.utils import to_undirected

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def fit_gcn(features: Tensor, edges: Tensor, labels: Tensor, epochs: int = 200) -> GCN:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    features, edges, labels = (tensor.to(device) for tensor in (features, edges, labels))
    train = (torch.rand(len(labels), device=device) < 0.6) & (labels >= 0)
    network = GCN(features.shape[1], 64, 2, int(labels.max()) + 1, dropout=0.5).to(device)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in range(epochs):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(features, edges)[train], labels[train]).backward()
        optimiser.step()
    return network.eval()


def main(folder: Path, output: Path, encoder: str = ENCODER) -> None:
    from sentence_transformers import SentenceTransformer

    from gcb.graph.graph import document

    nodes = pd.read_csv(folder / "nodes.csv", dtype=str, keep_default_na=False)
    links = pd.read_csv(folder / "edges.csv", dtype=str)
    texts = list(map(document, nodes["title"], nodes["text"]))
    features = torch.as_tensor(SentenceTransformer(encoder).encode(texts))
    ends = [torch.tensor(pd.Index(nodes["id"]).get_indexer(links[end])) for end in links.columns]
    labels = torch.tensor(pd.factorize(nodes["label"].replace("", None))[0])
    torch.save(fit_gcn(features, to_undirected(torch.stack(ends)), labels).state_dict(), output)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
