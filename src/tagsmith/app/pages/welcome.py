"""What a visitor with no model sees."""

from datetime import UTC, datetime
from typing import Literal

import streamlit as st

from tagsmith import Post, Recommender, demo, read_posts
from tagsmith.app.controls import choose_model
from tagsmith.app.display import explained, show
from tagsmith.app.visitors import Visitor

DEMO = "demo"


def page(visitor: Visitor) -> None:
    with st.container(key="welcome"):
        show("welcome")
        sample, own = st.columns(2, border=True)
        with sample:
            st.subheader("Have a look first", anchor=False)
            st.caption("A model of a made-up river town, from 600 model-written posts.")
            demo_button(visitor, "primary")
        with own:
            st.subheader("Bring your own", anchor=False)
            st.caption("An archive from X, Mastodon or Bluesky, or any table of posts.")
            if st.button("Upload posts", icon=":material/upload:"):
                st.switch_page(st.session_state["pages"]["Data"])


def demo_button(visitor: Visitor, kind: Literal["primary", "secondary"] = "secondary") -> None:
    if st.button("Try the demo", type=kind, icon=":material/play_arrow:"):
        with explained(), st.spinner("Training. The first time takes longer."):
            choose_model(DEMO if DEMO in visitor.models() else visitor.keep(_demo_model(), DEMO))
            st.rerun()


def _demo_model() -> Recommender:
    """The town's posts are moved up to today, so that a visitor's own join them in time."""
    posts = list(read_posts(demo.POSTS))
    age = datetime.now(UTC) - max(post.created_at for post in posts if post.created_at)
    moved = [Post(p.text, p.author, p.created_at and p.created_at + age) for p in posts]
    return Recommender.train(moved)
