"""Activations, gates, the predictor, and the recipes that fit them."""
