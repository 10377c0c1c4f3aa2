"""The guide as a page to print and as Markdown. Users' text is never taken for markup."""

import re
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from sayso_gateway.guides.schemas import Guide
from sayso_gateway.templating import environment_for

# CommonMark lets a backslash escape any ASCII punctuation. These can begin markup within a line,
# there or in GitHub's dialect, which also links bare addresses. Underscores inside a word cannot.
_INLINE = re.compile(r"[\\`*\[\]<>&|~$#@{]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.I)
_OPENING = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?: |$))")  # of a list, a rule or an underline


def as_html(guide: Guide) -> str:
    return _html().get_template("guide.html").render(guide=guide, names=_names(guide))


def as_fragment(guide: Guide) -> Markup:
    """The entries alone or, without any, the guide's opening: for a page with its own styles."""
    return Markup(_html().get_template("fragment.html").render(guide=guide))


def as_markdown(guide: Guide) -> str:
    text = _markdown().get_template("guide.md").render(guide=guide, names=_names(guide))
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def markdown_line(value: object) -> str:
    """Text that reads as itself, wherever in a line of Markdown it is put."""
    if isinstance(value, Markup):
        return value
    line = _INLINE.sub(r"\\\g<0>", " ".join(str(value).split()))
    return _OPENING.sub(r"\g<0>\\", line)


def markdown_paragraphs(text: str) -> Markup:
    """Each line of the text as a paragraph."""
    return Markup("\n\n".join(map(markdown_line, filter(str.strip, text.splitlines()))))


def _names(guide: Guide) -> dict[int, str]:
    return {entry.type: entry.name for entry in guide.entries}


@cache
def _html() -> Environment:
    return environment_for(__package__)


@cache
def _markdown() -> Environment:
    """Every value is escaped, as it is in HTML."""
    environment = environment_for(__package__).overlay(autoescape=False, finalize=markdown_line)
    environment.filters["paragraphs"] = markdown_paragraphs
    return environment
