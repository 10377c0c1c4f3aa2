"""The Compose file's roles, each as a process of its own."""

from sayso import Client
from tests.deploy.harness import deployment


def test_the_main_job_runs(calls_csv):
    with deployment({"metric": 2}) as sayso, Client(sayso.url, sayso.token("support")) as client:
        project = client.create_project("calls")
        project.import_files(calls_csv)
        project.cluster()
        project.train()
        for name in ("postgres", "redis", "metric", "gateway"):
            sayso.process(name).kill()
            sayso.process(name).start()
        assert project.predict(["my card is lost"]).items[0].label == "lost_card"
