"""From any method's scores to suggestions, on arrays: order, house rules and confidence."""

from tagsmith.ranking.ranked import Ranked
from tagsmith.ranking.ranking import CONFIDENT, Ranking
from tagsmith.ranking.request import Expansion, Request

__all__ = ["CONFIDENT", "Expansion", "Ranked", "Ranking", "Request"]
