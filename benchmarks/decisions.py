"""The clicks and keys that it takes to label nine tenths of a corpus on the Suggestions screen.

The analyst starts with no types, makes the calls that the screen makes, and knows the published
label only of a text that is on it. One at a time, each utterance would take one decision. On both
sides, typing a type's name counts as one, and scrolling as none.
"""

import math
from collections.abc import Mapping
from pathlib import Path

from scipy.stats import beta

from benchmarks import corpora
from sayso import connect
from sayso.client import ProjectClient
from sayso_gateway.suggestions.schemas import DEFAULT_GOAL, Answer, Pick, Suggestion, Suggestions

# The method and this policy were developed on the first alone.
CORPORA = {"BANKING77": "banking77/train.csv", "CLINC150": "clinc150/train.csv"}
LABELLED, RIGHT = 0.9, 0.95

DOUBTFUL_PAGES = 10  # before each spot check
SPOT_CHECK = 300  # rows
CONFIDENT, HOPELESS = 0.95, 0.1  # chances that accepting would leave enough of the labels right


def run(data: Path) -> dict[str, float]:
    results = {}
    with connect() as client:
        for corpus, file in CORPORA.items():
            rows = corpora.read(data / file)
            with corpora.project_of(client, rows, labelled=False) as project:
                project.cluster()
                figures = _measure(project, rows)
            results |= {f"{corpus}: {name}": value for name, value in figures.items()}
    return results


class Screen:
    """The workbench's page, as a person works it. It counts every click and key."""

    def __init__(self, project: ProjectClient, label_of: Mapping[str, str]) -> None:
        self._project, self._label_of = project, label_of
        self._types: dict[str, int] = {}
        self._pick: Pick = "doubtful"
        self._goal = DEFAULT_GOAL
        self.decisions = 1  # the link in the sidebar
        self.rows_read = 0
        self.page = self._load()

    def open_tab(self, pick: Pick) -> None:
        if pick != self._pick:
            self.decisions += 1
            self._pick = pick
            self.page = self._load()

    def set_goal(self, percent: int) -> None:
        if percent / 100 != self._goal:
            self.decisions += 2 + len(str(percent)) + 1  # a double click, the digits and Enter
            self._goal = percent / 100
            self.page = self._load()

    def answer_page(self) -> int:
        """Correct what is wrong, and save. Returns how many of the best suggestions were right."""
        items, named = self.page.items, set[str]()
        answers = [answer for item in items if (answer := self._answer(item, named))]
        right = sum(item.types[:1] == [self._true_type(item)] for item in items)
        change = self._project.answer_suggestions(answers)
        self.decisions += 1
        self.rows_read += len(items)
        if change.effect.new_types:
            self._types = {each.name: each.id for each in self._project.types()}
        self.page = self._load()
        return right

    def accept_the_surest(self) -> None:
        self.decisions += 2  # the button, and "Go ahead"
        self._project.accept_suggestions(self._goal)

    def _answer(self, item: Suggestion, named: set[str]) -> Answer | None:
        label, type_id = self._label_of[item.text.strip()], self._true_type(item)
        if type_id in item.types:
            self.decisions += type_id != item.types[0]
            return Answer(family=item.family, type=type_id)
        if label not in named and (type_id is None or not item.types):
            named.add(label)
            self.decisions += 2  # "Other…", and the name
            return Answer(family=item.family, name=label)
        if item.types:
            self.decisions += 1
            return Answer(family=item.family, reject=item.types)
        return None  # "Skip" is chosen already

    def _true_type(self, item: Suggestion) -> int | None:
        return self._types.get(self._label_of[item.text.strip()])

    def _load(self) -> Suggestions:
        return self._project.suggestions(self._pick, goal=self._goal)


def label_corpus(screen: Screen, utterances: int) -> None:
    """Answer the doubtful until a spot check shows that the surest can be accepted."""
    # The screen's goal leaves small talk out, and the analyst's does not.
    in_reach = screen.page.labelled + screen.page.open
    screen.set_goal(min(math.ceil(100 * LABELLED * utterances / in_reach), 100))
    while screen.page.labelled < LABELLED * utterances and screen.page.open:
        screen.open_tab("doubtful")
        for _ in range(DOUBTFUL_PAGES):
            screen.answer_page()
        screen.open_tab("sample")
        if _passes_spot_check(screen):
            screen.accept_the_surest()
            return


def _passes_spot_check(screen: Screen) -> bool:
    """A check can fail early, but passes only at its full size, so that luck seldom ends it."""
    checked = right = 0
    while screen.page.items:
        checked += len(screen.page.items)
        right += screen.answer_page()
        # Families that were read are taken to be right, which leaves all the room to the others.
        room = (1 - RIGHT) * (screen.page.labelled + screen.page.sure) / max(screen.page.sure, 1)
        chance = beta.cdf(room, checked - right + 1, right + 1)
        if checked >= SPOT_CHECK or chance < HOPELESS:
            return bool(chance >= CONFIDENT)
    return False


def _measure(project: ProjectClient, rows: list[corpora.Row]) -> dict[str, float]:
    screen = Screen(project, {row.text.strip(): row.label for row in rows})
    label_corpus(screen, len(rows))
    types = project.types()
    right = [
        rows[utterance.id - 1].label == each.name
        for each in types
        for utterance in project.labelled(each.id)
    ]
    return {
        "decisions": screen.decisions,
        "times fewer than one at a time": LABELLED * len(rows) / screen.decisions,
        "rows read": screen.rows_read,
        "labelled, %": 100 * len(right) / len(rows),
        "of those, right, %": 100 * sum(right) / len(right),
        "types found": len(types),
    }
