import json
import re
from pathlib import Path

import pytest
import yaml

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.fixture(scope="session")
def prometheus_folder():
    return DEPLOY / "prometheus"


@pytest.fixture(scope="session")
def alerts(prometheus_folder):
    """Each alert's expression, by its name."""
    groups = yaml.safe_load((prometheus_folder / "alerts.yml").read_text())["groups"]
    return {rule["alert"]: rule["expr"] for group in groups for rule in group["rules"]}


@pytest.fixture(scope="session")
def panel_queries():
    """Each query on the dashboard, with the labels that its legend shows."""
    panels = json.loads((DEPLOY / "grafana/sayso.json").read_text())["panels"]
    return {
        target["expr"].replace("$__rate_interval", "5m"): set(
            re.findall(r"{{(\w+)}}", target["legendFormat"])
        )
        for panel in panels
        for target in panel.get("targets", [])
    }


@pytest.fixture(scope="session")
def manual():
    return (DEPLOY.parent / "docs/monitoring.md").read_text()
