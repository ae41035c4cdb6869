"""From pictures to poses: sources, MediaPipe and tracking."""
