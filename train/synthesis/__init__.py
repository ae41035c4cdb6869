"""Generated motion. Every clip made here is marked as synthetic."""
