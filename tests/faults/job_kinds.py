"""For each kind of job, what a user does to start one, and what that user then sees."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic_core import to_jsonable_python

from sayso.client import ProjectClient
from tests.faults.stage import Stage, Team

EMPTY, IMPORTED, TRAINED = range(3)
INCIDENTAL = {"author", "created_at", "project"}


@dataclass(frozen=True)
class User:
    stage: Stage
    team: Team
    project: ProjectClient
    file: Path  # labelled rows: those of the project, unless it is empty

    @classmethod
    def with_project(cls, stage: Stage, state: int) -> "User":
        team, rows = stage.new_team(), stage.scale.corpus[: stage.scale.job_rows]
        project = stage.new_project(team, rows if state >= IMPORTED else ())
        if state >= TRAINED:
            project.train()
        return cls(stage, team, project, stage.csv_file(rows))

    def saved(self, name: str, save: Callable[[Path], object]) -> str:
        save(path := self.stage.new_path(name))
        return path.read_text()


def _import(user: User) -> object:
    outcome = user.project.import_files(user.file)
    return outcome, list(user.project.utterances()), list(user.project.families())


def _cluster(user: User) -> object:
    return user.project.cluster(), user.project.clusters()


def _preview_rules(user: User) -> object:
    rules = user.project.rules().rules
    return user.project.preview_rules(rules.model_copy(update={"word_order": "ignored"}))


def _train(kind: str) -> Callable[[User], object]:
    texts = ["I lost my card", "what is my balance", "thank you"]
    return lambda user: (user.project.train(kind=kind), user.project.predict(texts))


def _evaluate(user: User) -> object:
    evaluation = user.project.evaluate(1, user.file)
    return evaluation, list(user.project.test_log(evaluation))


def _predict(user: User) -> object:
    return user.saved("out.csv", lambda out: user.project.predict_file(user.file, out))


def _export(user: User) -> object:
    return user.saved("out.csv", lambda out: user.project.export(out, format="csv"))


def _discover(user: User) -> object:
    week = user.stage.csv_file(
        user.stage.scale.corpus[-user.stage.scale.job_rows :], labelled=False
    )
    return user.project.discover(week), user.project.groups(), user.project.trends()


def _draft_guide(user: User) -> object:
    return user.project.draft_guide()


def _move(user: User) -> object:
    user.project.archive(archive := user.stage.new_path("project.sayso"))
    copy = user.stage.new_project(user.team)
    copy.restore(archive)
    return list(copy.utterances()), copy.predict(["I lost my card"])


JOB_KINDS: dict[str, tuple[int, Callable[[User], object]]] = {
    "import": (EMPTY, _import),
    "reduce": (EMPTY, _import),
    "preview-rules": (IMPORTED, _preview_rules),
    "cluster": (IMPORTED, _cluster),
    "train-metric": (IMPORTED, _train("hybrid")),
    "train-sct": (IMPORTED, _train("sct")),
    "read-labelled-file": (TRAINED, _evaluate),
    "evaluate": (TRAINED, _evaluate),
    "predict": (TRAINED, _predict),
    "export": (IMPORTED, _export),
    "discover": (TRAINED, _discover),
    "draft-guide": (IMPORTED, _draft_guide),
    "archive": (TRAINED, _move),
    "restore": (TRAINED, _move),
}
"""The state of the project that each kind needs, and the action that runs one."""


def outcome(action: Callable[[User], object], user: User) -> object:
    """What the user sees, but for who and when, and how many rows that left in each table."""
    return [_essence(to_jsonable_python(action(user))), user.stage.row_counts(user.team)]


def _essence(value: object) -> object:
    if isinstance(value, dict):
        return {key: _essence(each) for key, each in value.items() if key not in INCIDENTAL}
    return [_essence(each) for each in value] if isinstance(value, list) else value
