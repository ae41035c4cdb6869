"""The default checkpoint, its card and the demo recording."""
