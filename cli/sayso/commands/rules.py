"""`sayso rules`."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from sayso.commands.arguments import (
    Parsers,
    add_command,
    add_group,
    add_project,
    read_json,
)
from sayso.commands.terminal import client_with_progress, print_json, report
from sayso_core.figures import counted, percent
from sayso_core.rules import RuleSet


def register(parsers: Parsers) -> None:
    group = add_group(parsers["rules"])
    parser = add_command(group, "show", show)
    add_project(parser)
    parser.add_argument("--version", type=int, help="An earlier version.")

    parser = add_command(group, "try", try_texts)
    parser.add_argument("texts", metavar="TEXT", nargs="+")
    add_project(parser)
    parser.add_argument("--rules", metavar="FILE", type=Path, help="Try these, without saving.")

    parser = add_command(group, "set", save)
    parser.add_argument("file", metavar="FILE", type=Path, help="An edit of `sayso rules show`.")
    add_project(parser)
    add_project(add_command(group, "from-spans", start_grammars))


def show(options: Namespace) -> None:
    """Print the rules as JSON, to be edited. With --json, their version and author too."""
    with client_with_progress() as client:
        stored = client.project(options.project).rules(options.version)
    print_json(stored if options.json else stored.rules)


def try_texts(options: Namespace) -> None:
    """Show the tokens, entities and family of some texts."""
    draft = read_json(options.rules, RuleSet) if options.rules else None
    with client_with_progress() as client:
        analyses = client.project(options.project).analyze(options.texts, draft)

    def lines() -> Iterator[str]:
        for text, analysis in zip(options.texts, analyses, strict=True):
            yield text
            yield f"  tokens  {' '.join(token.text for token in analysis.tokens)}"
            for each in analysis.entities:
                yield f"  entity  {each.kind} = {each.value} ({text[each.start : each.end]})"
            yield f"  family  {analysis.family_key}"

    report(options, {"items": analyses}, lines())


def save(options: Namespace) -> None:
    """Save a new version of the rules, and find the families again."""
    rules = read_json(options.file, RuleSet)
    with client_with_progress() as client:
        reduction = client.project(options.project).set_rules(rules)
    line = (
        f"Version {reduction.rule_version} of the rules gives "
        f"{counted(reduction.families, 'clone family', 'clone families')} "
        f"({percent(reduction.redundancy)} redundancy)."
    )
    report(options, {"reduction": reduction}, [line])


def start_grammars(options: Namespace) -> None:
    """Save a new version of the rules, with grammars that find the annotated spans."""
    with client_with_progress() as client:
        project = client.project(options.project)
        before = {grammar.name for grammar in project.rules().rules.grammars}
        project.start_grammars()
        stored = project.rules()
    names = [grammar.name for grammar in stored.rules.grammars]
    lines = [f"Version {stored.version} of the rules has the grammars {', '.join(names)}."]
    if removed := sorted(before.difference(names)):
        lines.append(f"Removed, because they cut across the spans: {', '.join(removed)}.")
    report(options, {"version": stored.version, "grammars": names, "removed": removed}, lines)
