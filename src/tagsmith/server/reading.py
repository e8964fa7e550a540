"""The routes that ask the model. Drafts go no further than the model's scoring."""

import asyncio
from dataclasses import asdict
from functools import lru_cache
from typing import Annotated, Any

from fastapi import FastAPI, Query, Response

from tagsmith.post import Post
from tagsmith.server import schemas
from tagsmith.server.batching import Batcher
from tagsmith.server.replies import reply
from tagsmith.server.schemas import LONGEST_NAME, MOST_K, Suggestions, Wish
from tagsmith.server.service import Service
from tagsmith.suggestion import Suggestion

SHORT = 3000  # characters; such a draft is scored sooner than it could be handed to a thread
K = Annotated[int, Query(ge=0, le=MOST_K, description="The most tags to list.")]


def add_reading_routes(app: FastAPI, service: Service) -> None:
    def suggested(drafts: list[Post], wish: Wish) -> list[dict[str, Any]]:
        found = service.model.suggest_many(drafts, wish.k, wish.min_score, platform=wish.platform)
        return [_listed(each, wish.reasons) for each in found]

    async def suggest_together(asked: list[tuple[Post, Wish]]) -> list[dict[str, Any]]:
        alike: dict[object, list[int]] = {}
        for i, (_, wish) in enumerate(asked):
            alike.setdefault((wish.k, wish.min_score, wish.platform), []).append(i)
        answers: dict[int, dict[str, Any]] = {}
        for places in alike.values():
            drafts, wish = [asked[i][0] for i in places], asked[places[0]][1]
            answers.update(zip(places, suggested(drafts, wish), strict=True))
        return [answers[i] for i in range(len(asked))]

    in_company = Batcher(suggest_together)

    @app.post("/v1/suggest", response_model=Suggestions, tags=["Ask"])
    async def suggest(body: schemas.Suggest) -> Response:
        """Tags for a draft, best first. Tags that it already has are not repeated."""
        if body.reasons or body.tags or len(body.text) > SHORT:
            return reply((await asyncio.to_thread(suggested, [body.post()], body))[0])
        return reply(await in_company((body.post(), body)))

    @app.post("/v1/suggest/batch", response_model=schemas.Results, tags=["Ask"])
    def suggest_for_many(body: schemas.SuggestMany) -> Response:
        """What /v1/suggest gives for each draft."""
        drafts = [Post(each) if isinstance(each, str) else each.post() for each in body.drafts]
        return reply({"results": suggested(drafts, body)})

    @app.post("/v1/complete", response_model=Suggestions, tags=["Ask"])
    def complete(body: schemas.Complete) -> Response:
        """Tags that start with a prefix, by how well they suit the draft, which may end in it."""
        found = service.model.complete(
            body.post(), body.prefix, body.k, body.min_score, platform=body.platform
        )
        return reply(_listed(found, body.reasons))

    @app.get("/v1/related", response_model=Suggestions, tags=["Ask"])
    def related(tag: Annotated[str, Query(max_length=LONGEST_NAME)], k: K = 10) -> Response:
        """The tags that go with one. An unknown tag has none."""
        return reply(_listed(service.model.related(tag, k)))

    @lru_cache(maxsize=1)
    def trends(_version: object) -> list[dict[str, Any]]:
        return list(map(asdict, service.model.trending(MOST_K)))

    counting = asyncio.Lock()  # it reads every post and holds up learning, so one at a time

    @app.get("/v1/trending", response_model=schemas.Trends, tags=["Ask"])
    async def trending(k: K = 10) -> Response:
        """The tags that most outdo their usual number of authors, in the latest 24 hours."""
        version = service.replica.version
        async with counting:
            return reply({"trends": (await asyncio.to_thread(trends, version))[:k]})


def _listed(suggestions: list[Suggestion], reasons: bool = False) -> dict[str, Any]:
    return {"suggestions": list(map(Suggestion.as_dict if reasons else _briefly, suggestions))}


def _briefly(suggestion: Suggestion) -> dict[str, Any]:
    return {name: getattr(suggestion, name) for name in ("tag", "score", "is_new", "authors")}
