"""The map as one web page. Its script puts the data on the page as text, never as markup."""

from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader

from tagsmith.topics.findings import Findings, Share
from tagsmith.topics.groups import PERIODS, UNKNOWN
from tagsmith.topics.scene import Scene

if TYPE_CHECKING:
    from tagsmith.topics.map import TopicMap

NEIGHBOURS = 10
MOST_GROUPS = 25  # the largest; the CSV has them all


def render(topic_map: "TopicMap", title: str) -> str:
    templates = Environment(loader=PackageLoader(__name__, "."), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("map.html").render(title=title, data=_data(topic_map))


def _data(topic_map: "TopicMap") -> dict[str, Any]:
    space, findings, timeline = topic_map.space, topic_map.findings, topic_map.timeline
    scene = Scene.of(space, topic_map.places, topic_map.topics)
    neighbours, cosines = space.nearest(NEIGHBOURS)
    sizes = {} if findings.by in PERIODS else findings.groups()
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:MOST_GROUPS]
    return {
        "posts": findings.total,
        "usedModel": topic_map.used_model,
        "tags": {
            "name": space.tags,
            "uses": space.uses.tolist(),
            "authors": space.authors.tolist(),
            "place": scene.places.round(5).tolist(),
            "size": scene.sizes.round(2).tolist(),
            "home": scene.homes.tolist(),
            "neighbours": neighbours.tolist(),
            "cosines": (100 * cosines).round().astype(int).tolist(),
        },
        "order": scene.order,
        "leaders": scene.leaders,
        "headings": scene.headings,
        "density": [[line.round(4).tolist() for line in level] for level in scene.density],
        "colours": scene.colours,
        "topics": [
            {"name": s.topic, "tags": topic_map.topics.get(s.topic, ()), "overall": _numbers(s)}
            for s in findings.overall()
        ],
        "timeline": _series(timeline, [day for day in timeline.groups() if day != UNKNOWN]),
        "grouped": _series(findings, largest) | {"count": len(sizes)},
    }


def _series(findings: Findings, groups: list[str]) -> dict[str, Any]:
    by_topic: dict[str, list[list[float]]] = {}
    for share in findings.shares(groups):
        by_topic.setdefault(share.topic, []).append(_numbers(share))
    return {"by": findings.by, "groups": groups, "shares": list(by_topic.values())}


def _numbers(share: Share) -> list[float]:
    return [share.posts, *(round(value, 4) for value in (share.share, share.low, share.high))]
