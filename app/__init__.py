"""The desktop app: everything Qt. It imports torch and MediaPipe only in its worker threads."""
