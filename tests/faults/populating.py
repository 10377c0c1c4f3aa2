"""A small project with one of everything, so that a generated call finds what it names."""

import tempfile
from pathlib import Path

from sayso import Client
from sayso.client import ProjectClient

FLIGHTS = Path(__file__).parents[2] / "examples/flights/sentences.jsonl"
CALLS = """\
id,date,call,speaker,text,label
1,2025-02-03,a,customer,I lost my card,lost_card
2,2025-02-03,a,agent,I am sorry to hear that,
3,2025-02-04,b,customer,my card has gone missing,lost_card
4,2025-02-11,c,customer,I lost my card,
5,2025-02-12,d,customer,my internet is very slow,slow_internet
6,2025-02-19,e,customer,why is my broadband so slow,slow_internet
7,2025-02-20,f,customer,thanks,
"""
SUBSCRIPTIONS = ["music", "video", "news", "gym", "magazine", "games", "radio", "sports"]
SOUND_BODIES = {
    "analyze": {"texts": ["pay $5 on Monday"]},
    "predict": {"texts": ["I lost my card"], "version": 1, "explain": True},
    "interpret": {"n_best": ["a flight from Oslo to Lima"], "version": 2},
    "split": {"parts": [{"name": "part", "members": {"utterances": [1], "search": {"q": "card"}}}]},
    "language": {"language": "en"},
    "discoveries": {"imports": [3], "version": 1},
    "erasures": {"ids": ["7"], "column": "id"},
    "imports": {"uploads": [1], "options": {"text_column": "text", "customer": ["customer"]}},
    "preview": {"text_column": "text", "encoding": "utf-8", "delimiter": ","},
}
"""By the last part of the path, bodies that suit this project and that chance would not find."""


def populate(client: Client) -> ProjectClient:
    project = client.create_project("everything")
    with tempfile.TemporaryDirectory() as folder:
        calls = Path(folder, "calls.csv")
        calls.write_text(CALLS)
        project.import_files(calls, id_column="id")
        project.import_files(FLIGHTS)
        project.start_grammars()
        project.cluster()
        project.train()
        project.train(kind="sct", matcher=True)
        project.promote(2)
        week = Path(folder, "week.txt")
        week.write_text("".join(f"cancel my {what} subscription\n" for what in SUBSCRIPTIONS))
        project.discover(week, version=1)
        project.draft_guide()
        project.publish_guide()
        project.plan_batch(size=5)
        project.export(Path(folder, "types.csv"), format="csv")
        project.start_audit(10)
    return project
