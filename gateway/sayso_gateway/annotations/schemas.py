from pydantic import Field

from sayso_gateway.wire import Name, Reply, Request


class MarkedSpan(Request):
    start: int = Field(ge=0, description="An offset in code points into the utterance's text.")
    end: int = Field(ge=1)
    role: Name = Field(description="Such as `origin.city`. The last part names the kind of phrase.")


class AnnotationEdit(Request):
    """A field that is left out stays as it is, and null withdraws it."""

    spans: list[MarkedSpan] | None = Field(None, max_length=200, description="All of its spans.")
    dependent: bool | None = Field(None, description="It leans on the sentence before (class D).")


class AnnotatedUtterance(Reply):
    utterance: int
    text: str
    spans: list[MarkedSpan] | None
    dependent: bool | None
