"""The job that looks for new intents."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.discovery import store
from sayso_clusterer.discovery.corpus import Answers, Traffic, part_of, wordings
from sayso_clusterer.discovery.novelty import uncovered_groups
from sayso_clusterer.discovery.trends import Tally, directions
from sayso_clusterer.tree import OTHER
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import transaction
from sayso_core.examples import Mask
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.models.versions import find_version
from sayso_core.records.discoveries import choose_periods


def discover(job: Attempt) -> None:
    asked = job.claim.arguments
    job.report("Reading the traffic")
    with transaction(job.scope, snapshot=True) as db:
        version = find_version(db, asked["version"])
        imports = asked["imports"] or [file["id"] for file in job.result.get("imports", [])]
        periods = choose_periods(db, version, imports, asked["earlier_imports"])
        traffic = Traffic.load(db, version, periods)
    answers = traffic.answers(partial(job.report, "Asking the model"))
    groups = _groups(job, traffic, answers)

    new = traffic.new
    declined = answers.declined[traffic.rows_of(new.family_ids)]
    grouped = np.isin(new.utterance_ids, [id_ for each in groups for id_ in each.utterance_ids])
    sampled = len(traffic.earlier.utterance_ids)
    earlier = traffic.tally(traffic.earlier, answers) if sampled else None
    discovery = store.Discovery(
        version=version.version,
        imports=periods.imports,
        earlier_imports=periods.earlier_imports,
        author=asked["author"],
        utterances=len(declined),
        declined=int(declined.sum()),
        uncovered=int((declined | grouped).sum()),
        earlier_utterances=traffic.earlier_utterances,
        earlier_declined_share=max(0, 1 - earlier.total / sampled) if earlier else None,
        trends=_trends(traffic, answers, earlier, grouped),
    )
    with job.finishing() as db:
        job.result["discovery"] = store.add_discovery(db, discovery, groups)


def _groups(job: Attempt, traffic: Traffic, answers: Answers) -> list[store.Group]:
    """Largest first."""
    job.report("Grouping the traffic")
    ids, counts = np.unique(traffic.new.family_ids, return_counts=True)
    corpus, rows = part_of(traffic.corpus, ids, counts), traffic.rows_of(ids)
    declined = answers.declined[rows]
    tree = corpus.build_tree(ClusteringSettings())
    assignment = uncovered_groups(
        tree, corpus.vectors, counts, answers.margins[rows], declined, traffic.learned
    )
    grouped = assignment != OTHER
    if not grouped.any():
        return []

    job.report("Naming the groups")
    with transaction(job.scope) as db:
        said = wordings(db, traffic.new, ids[grouped])
    corpus = part_of(corpus, ids[grouped])
    texts = [said[family][0] for family in ids[grouped].tolist()]
    corpus = replace(corpus, families=corpus.families._replace(texts=texts))
    groups = []
    for cluster in corpus.describer().describe(assignment[grouped], mask=True):
        places = np.searchsorted(ids, cluster.family_ids)
        groups.append(
            store.Group(
                cluster.name,
                cluster.small_talk,
                float(np.average(declined[places], weights=counts[places])),
                _majority_type(traffic, answers.best[rows[places]], counts[places]),
                [id_ for family in cluster.family_ids.tolist() for id_ in said[family][1]],
                [said[family][1][0] for family in cluster.example_ids.tolist()],
            )
        )
    return groups


def _majority_type(
    traffic: Traffic, columns: NDArray[np.intp], counts: NDArray[np.int64]
) -> int | None:
    votes = np.bincount(columns, counts)
    return traffic.version.types[votes.argmax()].id if 2 * votes.max() > votes.sum() else None


def _trends(
    traffic: Traffic, answers: Answers, earlier: Tally | None, grouped: Mask
) -> list[store.Trend]:
    now = traffic.tally(traffic.new, answers)
    in_groups = answers.routed[traffic.rows_of(traffic.new.family_ids[grouped])].sum(axis=0)
    moves = directions(now, earlier) if earlier else np.zeros(len(now.counts))
    shares, earlier_shares = now.shares.tolist(), earlier.shares.tolist() if earlier else None
    return [
        store.Trend(
            type=each.id,
            utterances=round(now.counts[column]),
            in_groups=int(in_groups[column]),
            share=shares[column],
            earlier_share=earlier_shares[column] if earlier_shares else None,
            change="rose" if moves[column] > 0 else "fell" if moves[column] < 0 else None,
        )
        for column, each in enumerate(traffic.version.types)
    ]


TASKS: dict[str, Task] = {"discover": discover}
