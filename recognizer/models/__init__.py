"""The networks, made by name."""

from recognizer.models.network import NETWORKS, Architecture, Network, Output

__all__ = ["NETWORKS", "Architecture", "Network", "Output"]
