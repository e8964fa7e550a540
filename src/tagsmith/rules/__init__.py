"""What may be suggested in someone's name."""

from tagsmith.rules.house import House
from tagsmith.rules.rules import Rules

__all__ = ["House", "Rules"]
