"""The networks, made by name."""

from recognizer.models.architecture import NETWORKS, Architecture
from recognizer.models.network import Network, Output

__all__ = ["NETWORKS", "Architecture", "Network", "Output"]
