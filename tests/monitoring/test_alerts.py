import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

PROMTOOL = shutil.which("promtool", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")


@pytest.mark.skipif(not PROMTOOL, reason="`make promtool` fetches it on Debian")
@pytest.mark.parametrize("command", ["check config prometheus.yml", "test rules alerts.test.yml"])
def test_promtool_passes(prometheus_folder, command):
    ran = subprocess.run(
        [PROMTOOL, *command.split()], cwd=prometheus_folder, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_every_alert_is_tested_both_firing_and_silent(prometheus_folder, alerts):
    tests = yaml.safe_load((prometheus_folder / "alerts.test.yml").read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    tested = {(case["alertname"], "exp_alerts" in case) for case in cases}
    assert tested == {(name, firing) for name in alerts for firing in (True, False)}


def test_the_manual_says_what_to_do_about_every_alert(alerts, manual):
    assert [name for name in alerts if f"\n### {name}\n" not in manual] == []
