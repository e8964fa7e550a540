"""Comparing methods on the same posts, under the same metrics. See docs/evaluation.md."""

from tagsmith.evaluation.comparison import evaluate
from tagsmith.evaluation.drawing import Figure
from tagsmith.evaluation.intervals import Estimate
from tagsmith.evaluation.protocols import PROTOCOLS
from tagsmith.evaluation.report import Evaluation
from tagsmith.evaluation.results import Result, Section
from tagsmith.evaluation.tables import Table
from tagsmith.evaluation.variants import Variant

__all__ = [
    "PROTOCOLS",
    "Estimate",
    "Evaluation",
    "Figure",
    "Result",
    "Section",
    "Table",
    "Variant",
    "evaluate",
]
