"""Evaluation protocols, leakage curves, baselines and studies."""
