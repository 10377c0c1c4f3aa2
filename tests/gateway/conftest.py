import pytest

from sayso import Client
from sayso_core.database import NO_TEAM, transaction
from sayso_gateway.access.tokens import create_token


@pytest.fixture
def corpus(project, write_csv, utterances):
    """The project, holding the 21 utterances without their labels."""
    texts = [text for texts in utterances.values() for text in texts]
    rows = [(text, "chat" if number % 2 else "phone") for number, text in enumerate(texts)]
    project.import_files(write_csv(["text", "channel"], rows))
    return project


@pytest.fixture
def family(corpus):
    """The id of the family of a text."""
    return lambda text: corpus.search(text, limit=1).items[0].family


@pytest.fixture
def colleague(stack, scope):
    """The same project, as another member of the team."""
    with transaction(NO_TEAM) as db:
        team = db.value("SELECT name FROM teams WHERE id = %(id)s", id=scope.team)
    with Client(stack.url, create_token(team, "colleague")) as client:
        yield client.project("calls")


@pytest.fixture
def state(project):
    """All types and labels, by name and utterance id, as they can be read back."""

    def read():
        types = {each.id: each for each in project.types()}
        names = {id_: each.name for id_, each in types.items()}
        labels = {
            (u.id, names[label.type]): label.verdict
            for u in project.utterances()
            for label in u.labels
        }
        complete = {(u.id, "*"): False for u in project.utterances() if u.complete}
        return {
            t.name: (t.description, names.get(t.parent)) for t in types.values()
        }, labels | complete

    return read
