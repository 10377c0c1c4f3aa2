"""What `sayso metric` and `sayso compare` show in the terminal."""

from collections.abc import Iterable, Iterator, Sequence

from sayso.commands.models import type_change_lines
from sayso.commands.terminal import table
from sayso_core.figures import counted, decimal, percent
from sayso_gateway.audits.schemas import AuditScore
from sayso_gateway.evaluations.schemas import Comparison, Evaluation, LogEntry

SHOWN = 10
FIGURES = """
    Tests Correct Metric Threshold Routed Wrong Probability Its First Second Mistakes Merged Id
    Families
"""


def evaluation_lines(
    evaluation: Evaluation, suspects: list[LogEntry], log: list[LogEntry], audit: AuditScore | None
) -> Iterator[str]:
    yield from _headline(evaluation, audit)
    yield from _section(
        "NLU metric by type, worst first; ! marks those under 0.5",
        ["", "Type", "Tests", "Correct", "Metric", "Interval"],
        [
            (
                "!" if line.flagged else "",
                line.name,
                f"{line.tests:,}",
                f"{line.correct:,}",
                decimal(line.metric),
                " to ".join(map(decimal, line.interval or ())),
            )
            for line in evaluation.types
        ],
    )
    yield from _section(
        "Declining what is under a threshold of confidence",
        ["Threshold", "Routed", "Wrong", ""],
        [
            (
                decimal(r.threshold),
                percent(r.routed),
                percent(r.wrong),
                "in use" if r.in_use else "",
            )
            for r in evaluation.routing
        ],
    )
    names: dict[int | None, str] = {None: "", **{line.type: line.name for line in evaluation.types}}
    yield from _diagnosis(evaluation, suspects, names)
    yield from _section(
        "Test log, worst first",
        ["Truth", "Probability", "Rival", "Its", "Utterance"],
        [
            (
                "|".join(names[type_id] for type_id in entry.truth),
                decimal(entry.truth_probability),
                names[entry.rival],
                decimal(entry.rival_probability),
                entry.text,
            )
            for entry in log
        ],
    )


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield (
        f"From version {comparison.first} to {comparison.second}, {comparison.changed:,} of "
        f"{counted(comparison.shared, 'answer')} changed: {comparison.fixed:,} fixed, "
        f"{comparison.broken:,} broken."
    )
    yield from type_change_lines(comparison.type_changes)
    yield from _section(
        "NLU metric by type, greatest loss first",
        ["Type", "First", "Second"],
        [
            (
                line.name,
                *[decimal(side.metric if side else None) for side in (line.first, line.second)],
            )
            for line in comparison.types
        ],
    )
    names = {line.type: line.name for line in comparison.types}
    yield from _section(
        "Changed answers, broken ones first",
        ["Truth", "Was", "Is", "Utterance"],
        [
            (
                *["|".join(names[t] for t in ids) for ids in (row.truth, row.first, row.second)],
                row.text,
            )
            for row in comparison.utterances[: 2 * SHOWN]
        ],
    )


def _headline(evaluation: Evaluation, audit: AuditScore | None) -> Iterator[str]:
    f1 = "" if evaluation.micro_f1 is None else f", micro-F1 {percent(evaluation.micro_f1)}"
    yield (
        f"Version {evaluation.version} on {evaluation.file_name or 'held-out labels'}: NLU metric "
        f"{decimal(evaluation.metric)}, {evaluation.correct:,} of {evaluation.tests:,} right "
        f"({percent(evaluation.accuracy)}){f1}."
    )
    if audit:
        interval = " to ".join(map(percent, audit.interval))
        yield (
            f"Accuracy on traffic, by {counted(audit.answered, 'answer')} of audit {audit.audit}: "
            f"{percent(audit.accuracy_on_traffic)} ({interval})."
        )
    elif not evaluation.file_name:
        yield "Labels from feedback are the easy ones. Only an audit gives accuracy on traffic."


def _diagnosis(
    evaluation: Evaluation, suspects: list[LogEntry], names: dict[int | None, str]
) -> Iterator[str]:
    yield from _section(
        "Most confused pairs, and their metric if they were merged",
        ["Type", "With", "Mistakes", "Metric", "Merged", "Example"],
        [
            (
                names[pair.first],
                names[pair.second],
                f"{pair.first_as_second + pair.second_as_first:,}",
                decimal(pair.metric),
                decimal(pair.merged_metric),
                pair.examples[0].text or "",
            )
            for pair in evaluation.confusions[:SHOWN]
        ],
    )
    yield from _section(
        "Types that look like two",
        ["Type", "Examples of each part"],
        [
            (names[each.type], f"{each.first[0].text}  /  {each.second[0].text}")
            for each in evaluation.divided_types[:SHOWN]
        ],
    )
    yield from _section(
        f"Labels that are probably wrong: the surest of {evaluation.suspects:,}",
        ["Id", "Labelled", "Suggested", "Utterance"],
        [
            (
                str(entry.key),
                names[entry.suspect.labelled],
                names[entry.suspect.suggested],
                entry.text,
            )
            for entry in suspects
            if entry.suspect
        ],
    )
    yield from _section(
        "Types that need more examples",
        ["Type", "Families"],
        [(names[each.type], f"{each.families:,}") for each in evaluation.shortages],
    )


def _section(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterable[str]:
    return ["", title, *table(headings, rows, FIGURES)] if rows else []
