"""Exporting the labelled utterances as a bot platform's file."""

from collections.abc import Callable, Iterable
from contextlib import closing
from typing import IO, Any

from sayso_core import masking
from sayso_core.database import Transaction
from sayso_core.errors import ConflictError
from sayso_core.records.labels import live_types
from sayso_gateway.exports.bot_examples import NO_TYPE, Wording, take_census, wordings
from sayso_gateway.exports.fitting import Fitting
from sayso_gateway.exports.schemas import ExportRequest, Format
from sayso_gateway.exports.verdicts import Outcome
from sayso_gateway.platforms import clu, dialogflow_cx, dialogflow_es, lex, rasa, watson
from sayso_gateway.platforms.bot import NO_LIMIT, Outline, Platform
from sayso_gateway.platforms.intent_names import plain_names
from sayso_gateway.projects.records import project_view

PLATFORMS: dict[Format, Platform] = {
    "rasa": rasa.PLATFORM,
    "dialogflow-es": dialogflow_es.PLATFORM,
    "dialogflow-cx": dialogflow_cx.PLATFORM,
    "watson": watson.PLATFORM,
    "clu": clu.PLATFORM,
    "lex": lex.PLATFORM,
}


def write_bot(
    db: Transaction,
    request: ExportRequest,
    output: IO[bytes],
    reported: Callable[[Iterable[Wording], int], Iterable[Wording]],
) -> dict[str, Any]:
    """Only people's labels go in, never the model's guesses. Returns fields of `ExportedFile`."""
    platform, project, census = PLATFORMS[request.format], project_view(db), take_census(db)
    labelled = census.by_type.total() - census.by_type[NO_TYPE] + census.with_several
    if not labelled:
        raise ConflictError(
            "No utterance has a type yet, so the bot would have no examples. Label some first."
        )
    masks = request.mask is not False and not project.mask_imports
    fitting = Fitting(platform, live_types(db), census, masking.mask if masks else str)
    outline = Outline(plain_names(stand_in="bot")(fitting.mask(project.name)), project.language)
    is_shared = min(platform.max_examples, platform.max_bytes) < NO_LIMIT
    rows = wordings(db, distinct=not platform.takes_repeats, small_types_first=is_shared)
    with closing(rows):  # its cursor must not outlive the transaction
        platform.write(output, outline, fitting.intents(reported(rows, census.by_type.total())))
    outcomes = {
        Outcome.LABELLED: labelled,
        Outcome.NONE: census.by_type[NO_TYPE],
        Outcome.UNASSIGNED: census.unlabelled,
    }
    return {
        "per": "utterance",
        "rows": fitting.rows,
        "version": None,
        "utterances": {each.value: outcomes.get(each, 0) for each in Outcome},
        "shortened_cells": 0,
        "masked": masks or project.mask_imports,
        "intents": len(fitting.written),
        "renamed": fitting.renamed(),
        "types_left_out": fitting.types_left_out(),
        "left_out": +fitting.left_out,
        "changed": +fitting.changed,
    }
