"""The job that drafts the guide."""

from functools import partial

from sayso_core.database import transaction
from sayso_core.errors import ConflictError
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.neighbours import serial_blas
from sayso_gateway.guides import content
from sayso_gateway.guides.composing import draft_head
from sayso_gateway.guides.content import Content, Quote, Section
from sayso_gateway.guides.drafting import Drafter
from sayso_gateway.guides.material import gather
from sayso_gateway.guides.shares import traffic_shares


def draft_guide(job: Attempt) -> None:
    job.report("Reading the labels")
    with transaction(job.scope, snapshot=True) as db:
        head, material = draft_head(db, job.claim.arguments["author"]), gather(db)
    if not any(standing.yes for standing in material.standings):
        raise ConflictError(
            "No utterance is labelled with a type, so there is nothing to draft from. Label some "
            "examples, or import a file with a label column."
        )
    shares = traffic_shares(job.scope, partial(job.report, "Estimating each type's traffic"))

    sections, quotes = {}, list[Quote]()
    with serial_blas():
        drafter = Drafter(material)
        for done, (type_id, state) in enumerate(material.types.items()):
            job.report("Choosing examples", done, len(material.types))
            rivals = drafter.rivals(type_id)
            sections[type_id] = Section(state.name, "", None, "", shares.get(type_id), rivals)
            quotes += drafter.quotes(type_id, rivals)
    with job.finishing() as db:
        content.discard_draft(db)
        content.save(db, Content(head, sections, quotes))


TASKS: dict[str, Task] = {"draft-guide": draft_guide}
