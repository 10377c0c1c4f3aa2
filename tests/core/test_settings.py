from dataclasses import fields
from pathlib import Path

import pytest

from sayso_core.errors import InvalidInputError
from sayso_core.settings import Settings, settings, variable


@pytest.mark.parametrize("field", fields(Settings), ids=lambda field: field.name)
def test_every_setting_is_documented(field):
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert f"| `{variable(field.name)}` |" in manual


@pytest.mark.parametrize("text", ["two", "0", "-1", "1.5"])
def test_a_bad_number_is_named(monkeypatch, text):
    monkeypatch.setenv("SAYSO_THREADS", text)
    with pytest.raises(InvalidInputError, match="SAYSO_THREADS must be a whole number"):
        settings.__wrapped__()
