"""The two labels that are not actions."""

IDLE = "idle"
OTHER = "other"
NOT_ACTIONS = (IDLE, OTHER)
