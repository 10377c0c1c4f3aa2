from datetime import datetime

from pydantic import Field

from sayso_gateway.rules.schemas import LanguageCode
from sayso_gateway.wire import Name, Reply, Request

MASK_IMPORTS = "Personal details are masked as files are read. Fixed by the first import."


class NewProject(Request):
    name: Name
    language: LanguageCode = "en"
    mask_imports: bool = Field(False, description=MASK_IMPORTS)


class ProjectEdit(Request):
    name: Name | None = None
    multi_label: bool | None = Field(None, description="Whether types may apply together.")
    mask_imports: bool | None = Field(None, description=MASK_IMPORTS)


class Project(Reply):
    id: int
    name: str
    language: str
    utterances: int = Field(description="The customers' utterances that have been imported.")
    multi_label: bool
    mask_imports: bool = Field(False, description=MASK_IMPORTS)
    revision: int = Field(description="Rises with each change to the types or labels.")
    created_at: datetime
