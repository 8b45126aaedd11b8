"""A Streamlit page that only imports what a black-box explorer would need."""

import sentence_transformers
import streamlit as st
import torch_geometric

st.write(f"Imported {sentence_transformers.__name__} and {torch_geometric.__name__}")
