"""The paper's recipe: pretrained graph encoders, gates and an MLP. It runs on torch."""
