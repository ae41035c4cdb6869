"""Data sets: finding their files, reading them, and saying who trains and who tests."""
