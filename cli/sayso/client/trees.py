"""The client's calls for trees and the robust matcher."""

from collections.abc import Iterator, Sequence

from pydantic_core import to_jsonable_python

from sayso.client.calls import ProjectCalls
from sayso_core.metarules import Metarules
from sayso_gateway.annotations.schemas import AnnotatedUtterance
from sayso_gateway.history.schemas import Change
from sayso_gateway.trees.schemas import Frame, Interpretation, Outline, Rule, TreeFormat


class TreeCalls(ProjectCalls):
    """Part of `ProjectClient`."""

    def trees(self, version: int, format: TreeFormat = "text", *, matcher: bool = False) -> str:
        """A version's trees that give the type, or those of its matcher."""
        query = {"format": format, "matcher": matcher}
        return self._transport.send(
            "GET", f"{self._path}/models/{version}/trees", params=query
        ).decode()

    def outline(self, version: int, tree: int = 0, *, matcher: bool = False) -> Outline:
        """One tree as a list of branches, with the titles of all."""
        path = f"{self._path}/models/{version}/trees/{tree}"
        return self._transport.get(Outline, path, matcher=matcher)

    def rule(self, version: int, leaf: int, tree: int = 0, *, matcher: bool = False) -> Rule:
        """The questions that lead to a leaf, and labelled utterances that reach it."""
        path = f"{self._path}/models/{version}/trees/{tree}/leaves/{leaf}"
        return self._transport.get(Rule, path, matcher=matcher)

    def interpret(
        self,
        n_best: str | Sequence[str],
        *,
        previous: Frame | None = None,
        version: int | None = None,
        metarules: Metarules | None = None,
    ) -> Interpretation:
        """The frame of a sentence, or of a recogniser's N-best list."""
        body = {
            "n_best": [n_best] if isinstance(n_best, str) else n_best,
            "previous": previous,
            "version": version,
            "metarules": metarules,
        }
        return self._transport.post(
            Interpretation, f"{self._path}/interpret", to_jsonable_python(body)
        )

    def annotations(self, **filters: object) -> Iterator[AnnotatedUtterance]:
        """The filters are `q`, and `every` to include utterances that have none."""
        return self._transport.items(AnnotatedUtterance, f"{self._path}/annotations", **filters)

    def annotate(self, utterance: int, **fields: object) -> Change:
        """Set `spans`, each with `start`, `end` and `role`, or `dependent`, or both."""
        return self._transport.change(
            Change, "PATCH", f"{self._path}/annotations/{utterance}", fields
        )

    def start_grammars(self) -> None:
        """Save a new version of the rules, whose grammars find the annotated spans."""
        self._transport.run("POST", f"{self._path}/rules/from-spans")

    def metarules(self) -> Metarules:
        return self._transport.get(Metarules, f"{self._path}/metarules")

    def set_metarules(self, rules: Metarules) -> Metarules:
        return self._transport.call(
            Metarules, "PUT", f"{self._path}/metarules", json=rules.model_dump()
        )
