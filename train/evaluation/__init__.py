"""Measuring checkpoints through the streaming pipeline."""
