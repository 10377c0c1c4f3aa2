"""Use every service once, so that Numba compiles its kernels for the types that they really get."""

import sys
from pathlib import Path

from sayso.client import Client, ProjectClient
from sayso.local.stack import local_stack

KINDS = ("hybrid", "boostexter", "sct", "sct-set")


def rehearse(project: ProjectClient, labelled_file: Path) -> None:
    """Mine the file, give feedback, and train and call each kind of model."""
    project.import_files(labelled_file)
    for method in ("lexical", "semantic"):
        project.cluster(method=method)

    found = project.search("my bill").items
    grown = project.create_type("rehearsal", accept=[found[0].family]).id
    project.label(grown, reject=[found[-1].family])
    project.candidates(grown)
    project.coverage()
    project.delete_type(grown)
    project.propose_split(project.types()[0].id)

    for kind in KINDS:
        version = project.train(kind=kind).version
        project.predict([found[0].text], version=version, explain=True)


if __name__ == "__main__":
    with local_stack() as stack, Client(stack.url, stack.token) as client:
        rehearse(client.create_project("rehearsal"), Path(sys.argv[1]))
