from contextlib import ExitStack

import pytest

from sayso import Client
from sayso_gateway.access.tokens import create_token

UNLABELLED = [
    "somebody took my wallet with the card in it",
    "pages load at a crawl",
    "uh pages load at a crawl",
    "cheers for the help",
    "what is the weather like, call me on 415 555 0132",
]


@pytest.fixture
def member(stack, team, project):
    """The project as another member of the team sees it."""
    with ExitStack() as clients:

        def member(name, role="labeller"):
            client = Client(stack.url, create_token(team, name, role=role))
            return clients.enter_context(client).project("calls")

        yield member


@pytest.fixture
def ids(project, calls_csv, write_csv):
    """The types of a project in which utterances 1 to 21 are labelled, and 22 to 26 are not."""
    project.import_files(calls_csv, write_csv(["text"], [[text] for text in UNLABELLED]))
    return {each.name: each.id for each in project.types()}


@pytest.fixture
def labels(project):
    """The types of each complete utterance after the first 21."""
    return lambda: {
        each.id: [label.type for label in each.labels if label.verdict]
        for each in project.utterances()
        if each.id > 21 and each.complete
    }
