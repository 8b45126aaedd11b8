"""Fitting a bottleneck to a graph, and editing it."""
