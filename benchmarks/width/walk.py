"""One project's life, from its import to its deletion, with every step timed."""

import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import corpora
from benchmarks.timing import milliseconds
from benchmarks.width.inputs import Input
from sayso.client import Client, ProjectClient

KINDS = ("sct", "sct-set", "boostexter", "hybrid")
ROWS_A_CUSTOMER = 5
LABELLED_SHARE = 0.8


@dataclass
class Walk:
    """A feature that has a command is used by it if `commands` is set, and else by the client."""

    client: Client
    given: Input
    folder: Path
    commands: bool
    seconds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.project = self.client.create_project("walk", language=self.given.language)
        self.rows = self._file("rows.csv", self.given.texts)
        self.new = self._file("new.csv", self.given.new)

    def step(self, feature: str, call: Callable[[], object], command: str = "") -> None:
        timed = (lambda: self._run(command)) if command and self.commands else call
        self.seconds[feature] = milliseconds(timed) / 1000

    def _run(self, command: str) -> None:
        line = [sys.executable, "-m", "sayso", *shlex.split(command)]
        line += [] if "--project" in line else ["--project", self.project.name]
        done = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr

    def _file(self, name: str, texts: list[str]) -> Path:
        rows = (
            (n // ROWS_A_CUSTOMER, f"2026-{1 + n % 12:02}-{1 + n % 28:02}", text)
            for n, text in enumerate(texts)
        )
        with corpora.csv_file(["customer", "date", "text"], rows) as file:
            (self.folder / name).write_bytes(file.read_bytes())
        return self.folder / name


def mine(walk: Walk, project: ProjectClient) -> None:
    step, types = walk.step, walk.given.types
    step("preview a file", lambda: project.preview(walk.rows))
    step("import", lambda: project.import_files(walk.rows), "import rows.csv")
    step("cluster by words", lambda: project.cluster(method="lexical"), "mine --method lexical")
    step("cluster", project.cluster, "mine")
    step("write the results", lambda: project.save_results(walk.folder), "mine --out .")
    step("cut again", lambda: project.cluster(clusters=types), f"mine --clusters {types}")


def label(walk: Walk, project: ProjectClient) -> None:
    """Most clusters become types, with all of their members."""
    step, text = walk.step, walk.given.texts[0][:200]
    largest, *others = project.clusters()[: int(LABELLED_SHARE * walk.given.types)]
    step("search, the first time", lambda: project.search(text))
    step("search by meaning", lambda: project.search(text, mode="meaning"))
    whole = {"clusters": [largest.id]}
    step("make a type of the largest cluster", lambda: project.create_type("first", accept=whole))
    step(
        "make types of the others",
        lambda: [project.create_type(str(c.id), accept={"clusters": [c.id]}) for c in others],
    )
    first, second, *_ = (each.id for each in project.types())
    step("candidates, the first time", lambda: project.candidates(first))
    found = [each.family for each in project.candidates(first).items]
    step("judge ten", lambda: project.label(first, accept=found[:1], reject=found[1:]))
    step("candidates after that", lambda: project.candidates(first))
    step("estimate every type", project.traffic)
    step("propose a split", lambda: project.propose_split(second))
    step("merge the two largest types", lambda: project.merge_types(second, [first]))
    step("undo that", lambda: project.undo(next(project.changes()).revision))


def teach(walk: Walk, project: ProjectClient) -> None:
    step, guide = walk.step, walk.folder / "guide.html"
    step("draft the guide", project.draft_guide, "guide draft")
    step("publish it", project.publish_guide, "guide publish")
    step("save it", lambda: project.save_guide(guide), f"guide save --out {guide.name}")
    step("plan a batch", project.plan_batch, "batch plan")
    step("take items", project.take)
    item, type_ = project.take().items[0].utterance, project.types()[0].id
    step("answer one", lambda: project.answer(item, [type_]))
    step("settle the batch", lambda: project.settle_agreed(1), "batch settle 1")


def model(walk: Walk, project: ProjectClient) -> None:
    step, out, last = walk.step, walk.folder / "out.csv", len(KINDS)
    step("start an audit", project.start_audit)
    answers = {each.utterance: [1] for each in project.audit_items(1)}
    step("answer it", lambda: project.answer_audit(1, answers))
    for kind in KINDS:
        step(f"train {kind}", lambda k=kind: project.train(kind=k), f"train --kind {kind}")
    step("read the metric", project.evaluate, "metric")
    step("compare two versions", lambda: project.compare(1, last), f"compare 1 {last}")
    step("print the trees", lambda: project.trees(1), "trees --version 1")
    step("promote", lambda: project.promote(last), f"promote {last}")
    step("predict one text", lambda: project.predict(walk.given.new[:1]))
    predict = "predict new.csv --out out.csv"
    step("predict 1,000 rows", lambda: project.predict_file(walk.new, out), predict)
    step("find new intents in them", lambda: project.discover(walk.new), "new-intents new.csv")


def hand_over(walk: Walk, project: ProjectClient) -> None:
    step, archive = walk.step, walk.folder / "all.sayso"
    for format_ in ("csv", "xlsx", "rasa"):
        step(
            f"export {format_}",
            lambda f=format_: project.export(walk.folder / "export", format=f),
            f"export --format {format_} --out export",
        )
    step("archive", lambda: project.archive(archive), f"archive --out {archive.name}")
    restore = f"restore {archive.name} --project copy"
    step("restore", lambda: walk.client.restore_project("copy", archive), restore)
    walk.client.project("copy").delete()


def change(walk: Walk, project: ProjectClient) -> None:
    step, rules = walk.step, project.rules().rules
    rules = rules.model_copy(update={"noise_words": (*rules.noise_words, "today")})
    (walk.folder / "rules.json").write_text(rules.model_dump_json())
    erase = "erase 7 --column customer --yes"
    step("erase a person", lambda: project.erase(7, column="customer"), erase)
    step("preview new rules", lambda: project.preview_rules(rules))
    step("set them", lambda: project.set_rules(rules), "rules set rules.json")
    step("delete the project", project.delete)
