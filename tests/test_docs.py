import re
import shlex
from pathlib import Path

from sayso.main import parse

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"`[^`]*`", "", page.read_text())
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_every_command_in_an_example_is_one_that_sayso_takes():
    blocks = re.findall(r"(?ms)^```\w*\n(.*?)^```", "".join(page.read_text() for page in PAGES))
    lines = re.findall(r"(?m)^sayso ([^>|\n]*)", "".join(blocks).replace("\\\n", ""))
    assert len(lines) > 40
    for line in lines:
        parse(shlex.split(line, comments=True))


def test_every_path_of_the_source_that_a_page_names_exists():
    text = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"`([\w./]+/\w+\.py|sayso\w*/[\w/]*)`", text))
    sources = [
        f"/{path.relative_to(ROOT)}"
        for folder in (
            "cli",
            "core",
            "gateway",
            "services",
            "tests",
            "benchmarks",
            "demo",
            "deploy",
        )
        for path in (ROOT / folder).rglob("*.py")
    ]
    assert len(named) > 5
    assert [name for name in named if not any(f"/{name}" in path for path in sources)] == []
