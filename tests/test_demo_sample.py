import csv
import re
import runpy
from pathlib import Path

import pytest

from sayso_core.masking import mask

DEMO = Path(__file__).parents[1] / "demo"


@pytest.fixture(scope="module")
def committed():
    return (DEMO / "calls.csv").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def texts(committed):
    return [row["text"] for row in csv.DictReader(committed.splitlines())]


def test_the_committed_sample_is_what_the_generator_gives(committed):
    generated = runpy.run_path(str(DEMO / "generate.py"))["sample"]()
    assert generated.splitlines() == committed.splitlines()


def test_no_notation_is_left_in_the_texts(texts):
    assert [text for text in texts if re.search(r"[{|}]|<(?!unk>)", text)] == []


def test_written_contact_details_are_reserved_ones(texts):
    everything = "\n".join(texts).lower()
    assert set(re.findall(r"@([\w.]*\w)", everything)) == {"example.com"}
    assert set(re.findall(r"(\d{3}-\d\d)\d\d", everything)) == {"555-01"}


def test_masking_hides_the_sample_s_contact_details(texts):
    detail = re.compile(r"example|555|five five five|nineteen \w+ty", re.IGNORECASE)
    assert [masked for masked in map(mask, texts) if detail.search(masked)] == []
