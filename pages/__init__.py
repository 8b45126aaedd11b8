"""The pages of the app: layout, and no arithmetic."""
