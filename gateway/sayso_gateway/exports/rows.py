"""The rows of an export, one for each utterance or call, and the totals that they add up to."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from sayso_core.taxonomy import Types
from sayso_gateway.exports.schemas import Unit
from sayso_gateway.exports.spreadsheet import Cell, names_beside
from sayso_gateway.exports.verdicts import Outcome, Turn, Verdict
from sayso_gateway.imports.reading.own_export import HEADER
from sayso_gateway.imports.schemas import Import

Judged = tuple[Turn, Verdict]

PLACE_HEADER = {"utterance": ["call", "turn"], "call": ["call", "utterances", "agent_turns"]}


@dataclass
class Totals:
    """Counted from the rows as they are made, so that they can be held against the imports."""

    rows: int = 0
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    by_person: Counter[int] = field(default_factory=Counter)
    by_model: Counter[int] = field(default_factory=Counter)
    rows_with: Counter[int] = field(default_factory=Counter)


@dataclass
class Rows:
    imports: list[Import]
    types: Types
    per: Unit
    totals: Totals = field(default_factory=Totals)

    def __post_init__(self) -> None:
        self._files = {file.id: file.name for file in self.imports}
        self._columns = list(dict.fromkeys(c for f in self.imports for c in f.layout.columns))
        self._has_places = self.per == "call" or any(f.conversations for f in self.imports)

    def header(self) -> list[str]:
        places = PLACE_HEADER[self.per] if self._has_places else []
        return names_beside(HEADER + places, self._columns)

    def of(self, judged: Iterable[Judged]) -> Iterator[list[Cell]]:
        """Per call, an utterance that is in no conversation is a call of its own."""
        for call, group in groupby(judged, lambda pair: pair[0].conversation):
            if call and self.per == "call":
                yield self._row(list(group))
            else:
                yield from (self._row([pair]) for pair in group if pair[0].is_customer)

    def _row(self, turns: list[Judged]) -> list[Cell]:
        first = turns[0][0]
        said = [turn.text for turn, _ in turns if turn.is_customer]
        verdicts = [verdict for turn, verdict in turns if turn.is_customer]
        verdict = verdicts[0] if len(verdicts) == 1 else _of_call(verdicts)
        self._count(verdicts, verdict)
        places: list[Cell] = [first.conversation, first.position]
        if self.per == "call":
            places[1:] = [len(said), len(turns) - len(said)]
        return [
            "\n".join(said),
            *self._verdict_cells(verdict),
            self._files[first.import_id],
            first.source_row,
            *(places if self._has_places else []),
            *self._imported_cells([turn for turn, _ in turns]),
        ]

    def _verdict_cells(self, verdict: Verdict) -> list[Cell]:
        named = [(self.types[id_].name, chance) for id_, chance in verdict.types.items()]
        chances = [chance for _, chance in named if chance is not None]
        givers = {Outcome.UNASSIGNED: "", Outcome.PREDICTED: "model", Outcome.OUT_OF_SCOPE: "model"}
        return [
            "|".join(name for name, _ in named),
            givers.get(verdict.outcome, "both" if chances else "person"),
            min(chances, default=None),
            verdict.outcome.value,
            "; ".join(
                f"{name} (person)" if chance is None else f"{name} (model, {chance:.2f})"
                for name, chance in named
            ),
        ]

    def _imported_cells(self, turns: list[Turn]) -> list[str]:
        """Where a column differs between a call's turns, each of its values once."""
        if len(turns) == 1:
            return [turns[0].columns.get(name, "") for name in self._columns]
        return [
            "|".join(filter(None, dict.fromkeys(turn.columns.get(name) for turn in turns)))
            for name in self._columns
        ]

    def _count(self, verdicts: list[Verdict], of_row: Verdict) -> None:
        totals = self.totals
        totals.rows += 1
        for type_id in of_row.types:
            totals.rows_with[type_id] += 1
        for verdict in verdicts:
            totals.outcomes[verdict.outcome] += 1
            for type_id, chance in verdict.types.items():
                (totals.by_person if chance is None else totals.by_model)[type_id] += 1


def _of_call(verdicts: list[Verdict]) -> Verdict:
    """Every type of any turn: a person's if one gave it, or else with its highest probability."""
    types: dict[int, float | None] = {}
    for verdict in verdicts:
        for type_id, chance in verdict.types.items():
            held = types.get(type_id, 0.0)
            types[type_id] = None if held is None or chance is None else max(held, chance)
    outcomes = {verdict.outcome for verdict in verdicts}
    return Verdict(next((each for each in Outcome if each in outcomes), Outcome.UNASSIGNED), types)
