"""The client's calls for growing a taxonomy: search, types, labels, feedback and history."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sayso.client.calls import ProjectCalls
from sayso_gateway.families.schemas import Utterance
from sayso_gateway.feedback.schemas import (
    Candidates,
    Coverage,
    FeatureSet,
    SearchResults,
    Strategy,
    TypeCoverage,
)
from sayso_gateway.history.schemas import Change
from sayso_gateway.labels.schemas import Offer, Selection
from sayso_gateway.suggestions.schemas import DEFAULT_GOAL, PAGE, Answer, Pick, Suggestions
from sayso_gateway.taxonomy.schemas import CreatedType, Division, Type

Selected = Sequence[int] | Selection | dict[str, Any]
"""Family ids, or any of the fields of `Selection`, such as `clusters`, `groups` and `search`."""


class TaxonomyCalls(ProjectCalls):
    """Part of `ProjectClient`. With `dry_run`, a change is only counted."""

    def search(self, q: str = "", **options: object) -> SearchResults:
        """The options are those of the REST call: `mode`, `limit`, `cursor` and the filters."""
        return self._transport.get(SearchResults, f"{self._path}/search", q=q, **options)

    def types(self) -> list[Type]:
        return list(self._transport.items(Type, f"{self._path}/types"))

    def create_type(
        self, name: str, description: str = "", *, parent: int | None = None, accept: Selected = ()
    ) -> CreatedType:
        body = {"name": name, "description": description, "parent": parent, "accept": accept}
        return self._transport.change(CreatedType, "POST", f"{self._path}/types", body)

    def edit_type(self, type: int, *, dry_run: bool = False, **fields: object) -> Change:
        """Set any of `name`, `description` and `parent`."""
        return self._change("PATCH", f"types/{type}", fields, dry_run)

    def delete_type(self, type: int, *, dry_run: bool = False) -> Change:
        return self._change("DELETE", f"types/{type}", None, dry_run)

    def merge_types(
        self, into: int, types: Sequence[int], *, name: str | None = None, dry_run: bool = False
    ) -> Change:
        return self._change("POST", f"types/{into}/merge", {"types": types, "name": name}, dry_run)

    def propose_split(self, type: int, parts: int = 2) -> Division:
        return self._transport.get(Division, f"{self._path}/types/{type}/division", parts=parts)

    def split_type(
        self, type: int, parts: Mapping[str, Selected], *, nest: bool = False, dry_run: bool = False
    ) -> Change:
        """`parts` gives the name of each new type, and its members."""
        body = [{"name": name, "members": members} for name, members in parts.items()]
        return self._change("POST", f"types/{type}/split", {"parts": body, "nest": nest}, dry_run)

    def label(
        self,
        type: int,
        *,
        accept: Selected = (),
        reject: Selected = (),
        clear: Selected = (),
        dry_run: bool = False,
    ) -> Change:
        body = {"accept": accept, "reject": reject, "clear": clear}
        return self._change("POST", f"types/{type}/labels", body, dry_run)

    def label_none(
        self, accept: Selected = (), *, clear: Selected = (), dry_run: bool = False
    ) -> Change:
        """Say that none of the types applies, or take that back."""
        return self._change(
            "POST", "none-of-the-types", {"accept": accept, "clear": clear}, dry_run
        )

    def labelled(self, type: int, verdict: bool = True) -> Iterator[Utterance]:
        return self._transport.items(
            Utterance, f"{self._path}/types/{type}/labels", verdict=verdict
        )

    def offers(self) -> Iterator[Offer]:
        """Labels that unlabelled clones could take from their families."""
        return self._transport.items(Offer, f"{self._path}/offers")

    def accept_offers(
        self,
        families: Sequence[int] | None = None,
        *,
        type: int | None = None,
        dry_run: bool = False,
    ) -> Change:
        return self._change("POST", "offers/accept", {"families": families, "type": type}, dry_run)

    def candidates(
        self,
        type: int,
        *,
        limit: int = 10,
        strategy: Strategy = "relevant",
        features: FeatureSet = "hybrid",
    ) -> Candidates:
        path = f"{self._path}/types/{type}/candidates"
        return self._transport.get(
            Candidates, path, limit=limit, strategy=strategy, features=features
        )

    def suggestions(
        self, pick: Pick = "doubtful", *, goal: float = DEFAULT_GOAL, limit: int = PAGE
    ) -> Suggestions:
        """Unlabelled families to check, each with its likeliest types."""
        path = f"{self._path}/suggestions"
        return self._transport.get(Suggestions, path, pick=pick, goal=goal, limit=limit)

    def answer_suggestions(
        self, answers: Sequence[Answer | dict[str, Any]], *, dry_run: bool = False
    ) -> Change:
        return self._change("POST", "suggestions/answers", {"items": answers}, dry_run)

    def accept_suggestions(self, goal: float = DEFAULT_GOAL, *, dry_run: bool = False) -> Change:
        """Give the surest families their best type, until this share is labelled."""
        return self._change("POST", "suggestions/accept", {"goal": goal}, dry_run)

    def type_coverage(self, type: int) -> TypeCoverage:
        return self._transport.get(TypeCoverage, f"{self._path}/types/{type}/coverage")

    def coverage(self) -> Coverage:
        return self._transport.get(Coverage, f"{self._path}/coverage")

    def changes(self) -> Iterator[Change]:
        """The history, newest first."""
        return self._transport.items(Change, f"{self._path}/changes")

    def undo(self, revision: int, *, keep_later: bool = False, dry_run: bool = False) -> Change:
        return self._change("POST", f"changes/{revision}/undo", {"keep_later": keep_later}, dry_run)

    def _change(self, method: str, path: str, body: object, dry_run: bool) -> Change:
        return self._transport.change(Change, method, f"{self._path}/{path}", body, dry_run=dry_run)
