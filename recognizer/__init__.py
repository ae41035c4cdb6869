"""Skeleton action recognition: frames or skeleton files in, actions and attention out."""
