"""What a visitor with no model sees."""

from datetime import UTC, datetime

import streamlit as st

from tagsmith import Post, Recommender, demo, read_posts
from tagsmith.app.controls import choose_model, outcome, start
from tagsmith.app.display import show
from tagsmith.app.jobs import Progress
from tagsmith.app.visitors import Visitor

DEMO = "demo"


def page(visitor: Visitor) -> None:
    with st.container(key="welcome"):
        show("welcome")
        sample, own = st.columns(2, border=True)
        with sample:
            st.subheader("Have a look first", anchor=False)
            st.caption("A model of a made-up river town, from 600 model-written posts.")
            demo_button(visitor, is_primary=True)
        with own:
            st.subheader("Bring your own", anchor=False)
            st.caption("An archive from X, Mastodon or Bluesky, or any table of posts.")
            if st.button("Upload posts", icon=":material/upload:"):
                st.switch_page(st.session_state["pages"]["Data"])


def demo_button(visitor: Visitor, is_primary: bool = False) -> None:
    kind = "primary" if is_primary else "secondary"
    if st.button("Try the demo", type=kind, icon=":material/play_arrow:"):  # type: ignore[arg-type]
        start(visitor, "demo", lambda progress: visitor.keep(_demo_model(progress), DEMO))
    outcome(visitor, "demo", then=choose_model)


def _demo_model(progress: Progress) -> Recommender:
    """The town's posts are moved up to today, so that a visitor's own join them in time."""
    posts = list(read_posts(demo.POSTS))
    age = datetime.now(UTC) - max(post.created_at for post in posts if post.created_at)
    moved = [Post(p.text, p.author, p.created_at and p.created_at + age) for p in posts]
    return Recommender.train(moved, progress=progress)
