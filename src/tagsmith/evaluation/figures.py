"""The papers' figures, drawn from a section's results."""

from collections.abc import Mapping

from tagsmith.evaluation.discovery import VERDICTS
from tagsmith.evaluation.drawing import Bar, BarChart, Chart, Figure, Line, ticks_to
from tagsmith.evaluation.metrics import EXPANSIONS, hashet_name
from tagsmith.evaluation.results import Result, Section

TITLES = {"P": "Precision", "R": "Recall", "F": "F-score"}
X_LABEL = "Expansion, n"
VERDICT_STYLES = (2, 3, 7, 5)  # green, red, grey and ochre


def figures_of(section: Section, labels: list[str]) -> dict[str, Figure]:
    """`labels` names every method of the evaluation, so that each keeps its colour."""
    if not (results := section.ranking()):
        return {}
    lines = {result.label: Line(result.label, [], labels.index(result.label)) for result in results}
    figures = {"recall": _recall(results, lines, section.k)}
    if results[0].by_tag_count:
        figures["methods"] = _by_expansion(
            "The methods, by expansion",
            "As in HASHET's figures 9 and 12. Each method gives its best k + n tags, where k is "
            "the post's true number of tags.",
            [(result, lines[result.label]) for result in results],
        )
        if both := section.expanders():
            figures["expansion"] = _by_expansion(
                "Global against local expansion",
                "As in HASHET's figures 7 and 11. The table for each k has the other methods.",
                [
                    (r, Line(f"{r.label}, {kind}", [], lines[r.label].style, kind == "local"))
                    for r in both
                    for kind in ("global", "local")
                ],
            )
        figures["tag_counts"] = _by_tag_count(results)
    if calibrated := [result for result in results if result.calibration]:
        figures["calibration"] = _calibration(calibrated, lines)
    if section.topics:
        figures["topics"] = _topics(results, section.topics.baseline.value)
    return figures


def _recall(results: list[Result], lines: dict[str, Line], k: int) -> Figure:
    recalls = {result.label: result.metrics["recall"] for result in results}
    bars = [Bar(name, [(lines[name], r.value)], (r.low, r.high)) for name, r in recalls.items()]
    ticks = ticks_to(max(recall.high for recall in recalls.values()))
    note = f"The share of a post's tags that are among the first {k} suggested."
    return Figure(f"Recall at {k}", note, [BarChart("With 95% intervals", ticks, bars)], [])


def _by_expansion(title: str, note: str, entries: list[tuple[Result, Line]]) -> Figure:
    panels = {
        f"{name}, {letter}@k,n": [
            _curve(line, {m: e.value for m, e in result.metrics.items()}, letter)
            for result, line in entries
        ]
        for letter, name in TITLES.items()
    }
    return Figure(title, note, _charts(panels), [line for _, line in entries])


def _by_tag_count(results: list[Result]) -> Figure:
    legend = {count: Line(f"k = {count}", [], count - 1) for count in results[0].by_tag_count}
    panels = {
        result.label: [_curve(legend[k], values, "R") for k, values in result.by_tag_count.items()]
        for result in results
    }
    note = "As in HASHET's figure 8: R@k,n for the posts with k tags, under global expansion."
    return Figure("Recall by number of tags", note, _charts(panels), list(legend.values()))


def _curve(line: Line, values: Mapping[str, float], letter: str) -> Line:
    points = [(float(n), values[hashet_name(letter, n, line.is_dashed)]) for n in EXPANSIONS]
    return line._replace(points=points)


def _charts(panels: dict[str, list[Line]]) -> list[Chart]:
    """On one scale, so that the eye may compare them."""
    ticks = ticks_to(max(y for lines in panels.values() for line in lines for _, y in line.points))
    return [Chart(title, X_LABEL, list(EXPANSIONS), ticks, each) for title, each in panels.items()]


def _calibration(results: list[Result], lines: dict[str, Line]) -> Figure:
    curves = [
        lines[r.label]._replace(points=[(b.mean_score, b.share_right) for b in r.calibration])
        for r in results
    ]
    curves.append(Line("perfect", [(0, 0), (1, 1)], 7, is_dashed=True))
    chart = Chart("Share of suggestions that were right", "Score", ticks_to(1), ticks_to(1), curves)
    return Figure("Calibration", "For the methods whose scores are probabilities.", [chart], curves)


def _topics(results: list[Result], baseline: float) -> Figure:
    legend = [Line(name, [], style) for name, style in zip(VERDICTS, VERDICT_STYLES, strict=True)]
    bars = [
        Bar(r.label, [(line, r.metrics[f"topic_{line.label}"].value) for line in legend])
        for r in results
    ]
    bars.append(Bar("(the largest topic)", [(legend[0], baseline), (legend[1], 1 - baseline)]))
    chart = BarChart("Share of test posts", ticks_to(1), bars)
    return Figure("Topic discovery", "As in HASHET's figure 13.", [chart], legend)
