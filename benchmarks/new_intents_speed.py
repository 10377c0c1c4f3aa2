"""How long a look for new intents takes, for one week on a small project and on a large one."""

from pathlib import Path

from benchmarks import corpora
from benchmarks.timing import milliseconds
from sayso import connect

WEEK, HISTORIES = 100_000, (100_000, 387_000)


def run(data: Path) -> dict[str, float]:
    labelled, rows = corpora.read(data / "clinc150/train.csv"), corpora.read(data / corpora.LARGE)
    results = {}
    with connect() as client:
        for history in HISTORIES:
            with corpora.project_of(
                client, labelled + rows[WEEK:][:history], labelled=True
            ) as project:
                project.train()
                with corpora.csv_file(["text"], ([row.text] for row in rows[:WEEK])) as week:
                    importing = milliseconds(lambda: project.import_files(week))
                size = f"{WEEK:,} rows on {len(labelled) + history:,}"
                results[f"{size}: appending, s"] = importing / 1000
                results[f"{size}: the look, s"] = milliseconds(project.discover) / 1000
    return results
