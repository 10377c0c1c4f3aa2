"""The Kubernetes files and the docs' commands, against a real API server."""

import json
import re

import pytest

from sayso.roles import ROLES
from tests.deploy.cluster import api_server
from tests.deploy.compose import ROOT
from tests.deploy.manual import blocks, shell

DRY_RUN = "kubectl create --dry-run=server --warnings-as-errors --namespace trial --filename -"


@pytest.fixture(scope="module")
def attempt(tmp_path_factory, checkout):
    with api_server(tmp_path_factory.mktemp("cluster")) as variables:
        yield lambda script, stdin="": shell(script, cwd=checkout, env=variables, input=stdin)


@pytest.fixture(scope="module")
def run(attempt):
    def run(script, stdin=""):
        ran = attempt(script, stdin)
        assert ran.returncode == 0, ran.stderr
        assert "Warning" not in ran.stderr
        return ran.stdout

    return run


@pytest.fixture(scope="module")
def dry_run(attempt, run):
    """In a twin of the namespace, which has its pod security profile and stays empty."""
    twin = (ROOT / "deploy/k8s/base/namespace.yaml").read_text().replace("sayso", "trial")
    run("kubectl create --filename -", twin)

    def dry_run(text):
        objects = [each for each in text.split("\n---\n") if "kind: Namespace" not in each]
        return attempt(DRY_RUN, "\n---\n".join(objects).replace("namespace: sayso", ""))

    return dry_run


def test_every_variant_is_accepted(dry_run, manifests):
    for text in manifests.values():
        ran = dry_run(text)
        assert ran.returncode == 0, ran.stderr
        assert ran.stdout.count("created") == text.count("\n---\n")


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("readinessProbe:", "readynessProbe:", "unknown field"),
        ("memory: 12Gi", "memory: 12Mi", "less than or equal to memory limit"),
        ("- emptyDir: {}\n        name: tmp", "- emptyDir: {}\n        name: temp", "Not found"),
        ("maxReplicas: 6", "maxReplicas: 1", "minReplicas"),
        ("runAsNonRoot: true", "runAsNonRoot: false", "PodSecurity"),
    ],
)
def test_a_planted_fault_is_caught(dry_run, manifests, right, wrong, complaint):
    broken = next(each for each in manifests["managed"].split("\n---\n") if right in each)
    ran = dry_run(broken.replace(right, wrong))
    assert ran.returncode != 0
    assert complaint in ran.stderr


def test_the_docs_deploy_change_upgrade_and_stop_it(attempt, run, checkout):
    def get(*what):
        return json.loads(run(f"kubectl --namespace sayso get {' '.join(what)} --output json"))

    overlay = checkout / "deploy/site/kustomization.yaml"
    overlay.parent.mkdir()
    overlay.write_text(*blocks("kubernetes.md", "Deploy", "yaml"))
    run(*blocks("compose.md", "Make the secrets"))
    run(blocks("kubernetes.md", "Deploy")[0])
    (checkout / "client-secret.txt").write_text("secret\n")
    run(*blocks("kubernetes.md", "OpenID Connect"))

    changes = blocks("kubernetes.md", "Settings", "yaml") + blocks(
        "scaling.md", "Kubernetes", "yaml"
    )
    overlay.write_text(overlay.read_text().replace("0.1.0", "0.2.0") + "".join(changes))
    assert "immutable" in attempt("kubectl apply --kustomize deploy/site").stderr
    run(*blocks("upgrading.md", "Kubernetes"))
    for name in ("job/migrate", "deployment/worker"):
        pod = get(name)["spec"]["template"]["spec"]
        images = {each["image"] for each in pod["containers"] + pod.get("initContainers", [])}
        assert images == {"registry.example.com/sayso:0.2.0"}
    settings = get("configmap", pod["containers"][0]["envFrom"][0]["configMapRef"]["name"])["data"]
    assert {"SAYSO_WORKER_SLOTS", "SAYSO_REDUCER_ADDRESS"} <= set(settings)
    assert get("hpa/worker")["spec"]["maxReplicas"] == 8

    run(*re.findall(r"`(kubectl .* --replicas 0)`", (ROOT / "docs/backup.md").read_text()))
    deployments = get("deployments")["items"]
    assert {d["metadata"]["name"] for d in deployments if not d["spec"]["replicas"]} == set(ROLES)
