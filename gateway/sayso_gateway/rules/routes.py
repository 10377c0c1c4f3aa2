from typing import Annotated

from fastapi import APIRouter, Query

from sayso_core.database import Transaction, transaction
from sayso_core.errors import ConflictError
from sayso_core.records.rule_sets import StoredRules, stored_rules
from sayso_core.rpc import stubs
from sayso_core.rules import RuleSet
from sayso_core.v1 import reducer_pb2
from sayso_core.v1.sct_pb2 import StartGrammarsRequest
from sayso_gateway.access.dependencies import InProject, Reading, SignedIn
from sayso_gateway.families.records import queue_reduction
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Paging
from sayso_gateway.rules.records import VERSIONS, add_version, built_in_rules
from sayso_gateway.rules.schemas import (
    Analyses,
    Analysis,
    AnalysisRequest,
    DraftRules,
    NewEncoder,
    NewLanguage,
    NewRules,
    Rules,
    RuleVersion,
)
from sayso_gateway.wire import MAX_ID, Page

router = APIRouter(prefix="/projects/{project}", tags=["rules"])


@router.get("/rules")
def get_rules(
    scope: InProject, version: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None
) -> Rules:
    """The project's current rules, or an earlier version."""
    with transaction(scope) as db:
        stored = stored_rules(db, version)
    return Rules(**vars(stored), rules=RuleSet.model_validate_json(stored.rules_json))


@router.get("/rules/versions")
def list_rule_versions(scope: InProject, page: Paging) -> Page[RuleVersion]:
    with transaction(scope) as db:
        versions = db.all(
            RuleVersion,
            f"{VERSIONS} AND version > %(after)s ORDER BY version LIMIT %(limit)s + 1",
            **vars(page),
        )
    return Page.of(versions, page.limit, lambda rules: rules.version)


@router.put("/rules", status_code=202)
def set_rules(scope: InProject, caller: SignedIn, new: NewRules) -> Job:
    """Check the rules, save them as a new version, and find the families again."""
    _check(new.rules)
    with transaction(scope) as db:
        current = _lock_rules(db)
        if current.digest != new.rules.digest:
            if new.replaces not in (None, current.version):
                raise ConflictError(
                    f"You edited version {new.replaces} of the rules, but {current.author} has "
                    f"since saved version {current.version}. Make your edit on that one."
                )
            add_version(db, new.rules, caller.name, edited=True)
    return job_view(scope, queue_reduction(scope))


@router.post("/rules/preview", status_code=202)
def preview_rules(scope: InProject, draft: DraftRules) -> Job:
    """Which families would merge, and which would split, under these rules. Nothing is saved."""
    request = reducer_pb2.PreviewRequest(
        scope=stubs.scope_message(scope),
        draft=reducer_pb2.Rules(json=draft.rules.model_dump_json()),
    )
    return job_view(scope, stubs.reducer().Preview(request).id)


@router.post("/rules/from-spans", status_code=202)
def start_grammars(scope: InProject, caller: SignedIn) -> Job:
    """Save a new version of the rules, with grammars that find the annotated spans."""
    with transaction(scope) as db:
        version = stored_rules(db).version
    request = StartGrammarsRequest(scope=stubs.scope_message(scope), rule_version=version)
    rules = RuleSet.model_validate_json(stubs.sct().StartGrammars(request).json)
    return set_rules(scope, caller, NewRules(rules=rules, replaces=version))


@router.put("/language", status_code=202)
def set_language(scope: InProject, caller: SignedIn, new: NewLanguage) -> Job:
    """Switch to another language's built-in rules, and find the families again."""
    rules = built_in_rules(new.language)
    with transaction(scope) as db:
        current = _lock_rules(db)
        if current.language != rules.language:
            if current.edited:
                raise ConflictError(
                    f"The project has its own rules for {current.language!r}, which the built-in "
                    f"ones for {rules.language!r} would replace. Edit their language instead, or "
                    "use another project."
                )
            encoder = RuleSet.model_validate_json(current.rules_json).encoder
            add_version(
                db, rules.model_copy(update={"encoder": encoder}), caller.name, edited=False
            )
    return job_view(scope, queue_reduction(scope))


@router.put("/encoder", status_code=202)
def set_encoder(scope: InProject, caller: SignedIn, new: NewEncoder) -> Job:
    """Switch the sentence encoder, and encode the families again. Trained models keep theirs."""
    _check(RuleSet(encoder=new.encoder))
    with transaction(scope) as db:
        current = _lock_rules(db)
        rules = RuleSet.model_validate_json(current.rules_json)
        if rules.encoder != new.encoder:
            add_version(db, rules.model_copy(update=dict(new)), caller.name, edited=current.edited)
    return job_view(scope, queue_reduction(scope))


@router.post("/analyze")
def analyze(scope: Reading, request: AnalysisRequest) -> Analyses:
    """What the rules make of some texts: tokens, entities with their values, and family keys."""
    call = reducer_pb2.AnalyzeRequest(
        scope=stubs.scope_message(scope), texts=request.texts, spans=True
    )
    if request.rules:
        call.draft.json = request.rules.model_dump_json()
    else:
        with transaction(scope) as db:
            call.rule_version = stored_rules(db).version
    analyses = stubs.reducer().Analyze(call).analyses
    return Analyses(items=[Analysis.model_validate(analysis) for analysis in analyses])


def _check(rules: RuleSet) -> None:
    """Raise unless the rules compile, and their encoder can be had."""
    draft = reducer_pb2.Rules(json=rules.model_dump_json())
    stubs.reducer().Analyze(reducer_pb2.AnalyzeRequest(draft=draft))


def _lock_rules(db: Transaction) -> StoredRules:
    """The current rules, which nobody else can replace before this transaction ends."""
    db.execute("SELECT FROM projects WHERE id = %(project)s FOR NO KEY UPDATE")
    return stored_rules(db)
