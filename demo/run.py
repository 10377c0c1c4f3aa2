"""`make demo`: mine the sample, start its taxonomy, guide and model, and open the workbench."""

import csv
import json
import os
import shlex
import sys
import webbrowser
from argparse import ArgumentParser
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from sayso.client import Client, ProjectClient
from sayso.local.sign_in import sign_in_link
from sayso.local.stack import local_stack, wait_for_end
from sayso.main import main as sayso
from sayso_core.errors import SaysoError
from sayso_gateway.access.tokens import DEFAULT_TEAM, create_token

SAMPLE = Path(__file__).with_name("calls.csv")
PROJECT = "demo"
# By the sample's label: the type's name, what an analyst would search for, and rounds of feedback.
# The other reasons for contact are left for the visitor to find.
TYPES = {
    "internet_down": ("Internet is down", "my internet is not working", 14),
    "bill_too_high": ("Bill is too high", "why is my bill so high", 10),
    "pay_bill": ("Pay a bill", "I want to pay my bill", 8),
    "slow_internet": ("Internet is slow", "my internet is slow", 7),
    "cancel_service": ("Cancel the service", "cancel my contract", 6),
    "login_trouble": ("Cannot log in", "I can't log in to my account", 5),
    "check_balance": ("Check the balance", "how much do I owe", 4),
    "upgrade_phone": ("Upgrade a phone", "I want to upgrade my phone", 4),
    "connection_dropping": ("Connection keeps dropping", "the connection keeps dropping", 2),
    "moving_home": ("Moving home", "I am moving house", 1),
}


def start_taxonomy(project: ProjectClient) -> None:
    """Play an analyst, who judges each family by the sample's own label for its wording."""
    labels = defaultdict(set)
    with SAMPLE.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            labels[row["text"]].update(row["label"].split("|"))
    for label, (name, query, rounds) in TYPES.items():
        type_id = project.create_type(name).id
        shown = {hit.family: hit.text for hit in project.search(query, limit=10).items}
        for _ in range(rounds + 1):
            accept = [family for family, text in shown.items() if label in labels[text]]
            project.label(type_id, accept=accept, reject=sorted(shown.keys() - accept))
            shown = {item.family: item.text for item in project.candidates(type_id).items}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="0 finds a free one.")
    parser.add_argument("--out", default="out", help="Where the report and the tables go.")
    options = parser.parse_args()
    with local_stack(options.port) as stack, Client(stack.url, stack.token) as client:
        sayso(["mine", str(SAMPLE), "--project", PROJECT, "--label-column=", "--out", options.out])
        project = client.project(PROJECT)
        if not project.types():
            print("\nStarting a taxonomy, and training a model on it.", file=sys.stderr)
            start_taxonomy(project)
        if not project.models():
            project.train()
        if not list(project.guide_versions()):
            project.draft_guide()
            project.publish_guide()
            project.plan_batch(size=100)

        link = sign_in_link(stack, f"/projects/{project.id}/overview")
        curl = [
            *["curl", f"{stack.url}/v1/projects/{project.id}/predict"],
            *["-H", f"Authorization: Bearer {create_token(DEFAULT_TEAM, role='predictor')}"],
            *["-H", "Content-Type: application/json"],
            *["-d", json.dumps({"texts": ["the broadband has been off all morning"]})],
        ]
        print(f"\nCall the model:\n  {shlex.join(curl)}")
        print(f"Open the workbench, which runs until Ctrl-C:\n  {link}", flush=True)
        if sys.stdout.isatty() and (sys.platform == "darwin" or "DISPLAY" in os.environ):
            webbrowser.open(link)
        wait_for_end()


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            main()
    except SaysoError as error:
        sys.exit(f"demo: {error}")
