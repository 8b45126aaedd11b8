"""The Streamlit shell, widgets, state and background jobs."""
