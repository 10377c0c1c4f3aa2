"""Every page, and every GET of the REST API that is about a project, each asked for once."""

import httpx2 as httpx

from benchmarks.timing import milliseconds
from sayso.client import ProjectClient

PAGES = [
    *("data", "overview", "explore", "explore?cluster={cluster}", "explore?family={family}"),
    *("explore?q=book+a+table", "explore?state=unlabelled", "grow", "grow/{type}", "taxonomy"),
    *("taxonomy?type={type}", "taxonomy/history", "taxonomy/offers", "guide", "labelling"),
    *("labelling/agreement", "labelling/batches/{batch}", "queue", "queue/guide", "quality"),
    *(f"quality?view={view}" for view in ("confusions", "suspects", "log", "audit")),
    *("quality/audits/{audit}", "models", "new-intents", "deliver", "rules", "settings"),
    *("trees", "trees/spans", "trees/metarules", "suggestions"),
]
PROJECT = "/v1/projects/{project}"
# Files are timed with the steps that write them, and the walk's rows are in no conversation.
LEFT_OUT = (".csv", "{download}", "{archive}", "{conversation}", "{group}", "{leaf}")


def read_everything(http: httpx.Client, project: ProjectClient) -> dict[str, float]:
    """Seconds by address. Where there is a choice, it is of the largest cluster, type or family."""
    ids = {
        "project": project.id,
        "clustering": project.clustering().id,
        "cluster": project.clusters()[0].id,
        "family": next(project.families()).family,
        "type": project.types()[0].id,
        "version": 1,  # a tree
        "tree": 0,
        "evaluation": project.evaluate().id,
        "other": project.evaluate(1).id,
    } | dict.fromkeys(["utterance", "batch", "audit", "discovery"], 1)
    addresses = {f"page {page}": f"/projects/{{project}}/{page}" for page in PAGES}
    for path, methods in http.get("/openapi.json").json()["paths"].items():
        if "get" in methods and path.startswith(PROJECT) and not any(x in path for x in LEFT_OUT):
            addresses[f"GET {path.removeprefix(PROJECT) or '/'}"] = path
    return {
        name: milliseconds(lambda a=address: http.get(a.format(**ids)).raise_for_status()) / 1000
        for name, address in addresses.items()
    }
