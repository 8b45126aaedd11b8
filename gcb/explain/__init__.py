"""Explanations, interventions, edits and measures of faithfulness."""
