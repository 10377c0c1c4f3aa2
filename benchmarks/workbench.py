"""How long the workbench's pages take, at 100,000 utterances and 1,000 types."""

from pathlib import Path

import httpx2 as httpx
import numpy as np

from benchmarks import corpora
from benchmarks.timing import milliseconds
from sayso.client import Client, ProjectClient
from sayso.local.stack import local_stack

UTTERANCES, TYPES, FAMILIES_A_TYPE, VISITS = 100_000, 1000, 5, 5
PAGES = [
    *("data", "overview", "explore", "explore?cluster={cluster}", "explore?q=book+a+table"),
    *("grow", "grow/1", "taxonomy", "taxonomy?type=1", "taxonomy/history", "taxonomy/offers"),
    *("quality", "quality?view=log", "models", "deliver", "rules", "trees", "trees/spans"),
]


def run(data: Path) -> dict[str, float]:
    rows = corpora.read(data / corpora.LARGE, UTTERANCES)
    with (
        local_stack() as stack,
        Client(stack.url, stack.token) as client,
        corpora.project_of(client, rows, labelled=False) as project,
    ):
        results = _fill(project)
        cluster = project.clusters()[0].id
        with httpx.Client(
            base_url=f"{stack.url}/projects/{project.id}",
            headers={"Authorization": f"Bearer {stack.token}"},
            timeout=300,
            trust_env=False,
        ) as http:
            for page in PAGES:
                url = page.format(cluster=cluster)
                times = [
                    milliseconds(lambda u=url: http.get(u).raise_for_status())
                    for _ in range(VISITS)
                ]
                results[f"{page}: first visit, ms"] = times[0]
                results[f"{page}: later visits, median, ms"] = float(np.median(times[1:]))
        results["the estimates of all types, which the Overview fills in, ms"] = milliseconds(
            project.traffic
        )
    return results


def _fill(project: ProjectClient) -> dict[str, float]:
    """A type for the most typical families of each of 1,000 clusters, and a model of them."""
    project.cluster()
    recut = milliseconds(lambda: project.cluster(clusters=TYPES))
    for cluster in project.clusters()[:TYPES]:
        typical = [example.family for example in cluster.examples[:FAMILIES_A_TYPE]]
        project.create_type(f"{cluster.name} {cluster.id}", accept=typical)
    project.train()
    return {"moving the granularity, ms": recut}
