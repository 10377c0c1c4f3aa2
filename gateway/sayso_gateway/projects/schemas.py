from datetime import datetime

from pydantic import Field

from sayso_gateway.rules.schemas import LanguageCode
from sayso_gateway.wire import Name, Reply, Request


class NewProject(Request):
    name: Name
    language: LanguageCode = "en"


class ProjectEdit(Request):
    name: Name | None = None
    multi_label: bool | None = Field(None, description="Whether types may apply together.")


class Project(Reply):
    id: int
    name: str
    language: str
    utterances: int = Field(description="The customers' utterances that have been imported.")
    multi_label: bool
    revision: int = Field(description="Rises with each change to the types or labels.")
    created_at: datetime
