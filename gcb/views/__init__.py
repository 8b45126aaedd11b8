"""Figures, word clouds and the HTML report, shared by the app and notebooks."""
