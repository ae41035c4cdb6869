"""Teaching an action in the window."""
