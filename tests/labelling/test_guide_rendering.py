import random
from datetime import UTC, datetime
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from sayso_gateway.guides.rendering import as_html, as_markdown
from sayso_gateway.guides.schemas import Contrast, Entry, Evidence, Example, Guide

PIECES = [
    *"\\`*_{}[]()<>#+-.!|~&:=\"' é7",
    *["    ", "\n", "\r\n", "\n\n", "1. ", "2) ", "---", "===", "```", "**", "__", "a_b", "&amp;"],
    *["<script>", "<!--", "](http://x.example)", "![", "<http://x.example>", "[a]: b", "word"],
]


def guide_saying(text):
    example = Example(utterance=1, text=text, types=[text, text], note=text)
    contrast = Contrast(
        type=1,
        name=text,
        evidence=Evidence(),
        advice="",
        words=[text],
        rival_words=[text],
        example=example,
        rival_example=example,
    )
    entry = Entry(
        type=1,
        parent=1,
        share=0.5,
        words=[text],
        contrasts=[contrast, contrast.model_copy(update={"advice": text})],
        **dict.fromkeys(["name", "description", "guidance"], text),
        **{part: [example] for part in ["typical", "varied", "cases", "near_misses"]},
    )
    return Guide(
        version=1,
        revision=1,
        multi_label=True,
        masked=True,
        created_at=datetime(2030, 1, 2, tzinfo=UTC),
        entries=[entry],
        of_no_type=[example],
        **dict.fromkeys(["title", "introduction", "note", "author"], text),
    )


class Reading(HTMLParser):
    """What a browser makes of a page: its elements but for paragraphs, and its text."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements += [(tag, attributes)] * (tag != "p")

    def handle_data(self, data):
        self.text += "".join(data.split())


def markdown_in_a_browser(guide):
    return MarkdownIt().enable(["table", "strikethrough"]).render(as_markdown(guide))


@pytest.mark.parametrize("render", [as_html, markdown_in_a_browser])
def test_users_text_stays_text(render):
    plain, draw = Reading(render(guide_saying("PLAIN"))), random.Random(0)
    assert {"h1", "h2", "h3", "table", "li"} <= {tag for tag, _ in plain.elements}
    for _ in range(150):
        text = "".join(draw.choices(PIECES, k=draw.randint(1, 6))).strip() or "x"
        page = Reading(render(guide_saying(text)))
        assert page.elements == plain.elements, text
        assert page.text == plain.text.replace("PLAIN", "".join(text.split())), text
