"""Making and measuring checkpoints. Imports without Qt, and without MediaPipe until a video."""
