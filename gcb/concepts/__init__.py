"""A concept and its phrases, finding them in texts, and where candidates come from."""
