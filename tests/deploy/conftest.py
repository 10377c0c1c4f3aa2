import shutil
import subprocess

import pytest

from tests.deploy.compose import ROOT
from tests.deploy.programs import program

STORES = {"in the namespace": "../k8s", "managed": "../k8s/overlays/managed"}
COMPONENTS = [f"../k8s/components/{name}" for name in ("tls", "oidc", "prometheus")]


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A copy of deploy/, in which to write what an operator would."""
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "deploy", folder / "deploy", ignore=shutil.ignore_patterns("site"))
    return folder


@pytest.fixture(scope="session")
def manifests(checkout):
    """The YAML for each kind of store, both bare and with every component."""

    def build(folder):
        return subprocess.check_output([program("kustomize"), "build", folder], text=True)

    built, overlay = {}, checkout / "deploy/everything"
    overlay.mkdir()
    for name, path in STORES.items():
        text = f"namespace: sayso\nresources: [{path}]\ncomponents: {COMPONENTS}\n"
        (overlay / "kustomization.yaml").write_text(text)
        built[name], built[f"{name}, with components"] = build(overlay / path), build(overlay)
    return built
