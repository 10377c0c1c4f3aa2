"""The client's calls for new intents: what a model does not cover, and which types moved."""

from collections.abc import Iterator, Sequence
from os import PathLike

from sayso.client.calls import ProjectCalls
from sayso_gateway.discovery.schemas import Discovery, Group, Trend, Trends
from sayso_gateway.families.schemas import Family, Utterance


class DiscoveryCalls(ProjectCalls):
    """Part of `ProjectClient`. A group becomes a type by `accept={"groups": [group.id]}`."""

    def discover(
        self,
        *paths: str | PathLike[str],
        imports: Sequence[int] = (),
        earlier_imports: Sequence[int] = (),
        version: int | None = None,
        **options: object,
    ) -> Discovery:
        """Look at these files, which are appended with the options of `sayso import`.

        Without files or `imports`, look at what was appended since the training or the last look.
        """
        body = {
            "uploads": [self._upload(path) for path in paths],
            "options": options,
            "imports": list(imports),
            "earlier_imports": list(earlier_imports),
            "version": version,
        }
        result = self._transport.run("POST", f"{self._path}/discoveries", body)
        return self.discovery(result.discovery)

    def discoveries(self) -> list[Discovery]:
        return list(self._transport.items(Discovery, f"{self._path}/discoveries"))

    def discovery(self, discovery: int | None = None) -> Discovery:
        """A discovery or the newest, which is the default of the calls below."""
        path = "discovery" if discovery is None else f"discoveries/{discovery}"
        return self._transport.get(Discovery, f"{self._path}/{path}")

    def groups(
        self, discovery: Discovery | None = None, *, small_talk: bool = False
    ) -> list[Group]:
        """What the model does not cover, largest first."""
        path = f"{self._of_discovery(discovery)}/groups"
        return list(self._transport.items(Group, path, small_talk=small_talk))

    def trends(self, discovery: Discovery | None = None) -> list[Trend]:
        """Every type of the model. Those that rose or fell come first."""
        return self._transport.get(Trends, f"{self._of_discovery(discovery)}/trends").items

    def group(self, group: int) -> Group:
        return self._transport.get(Group, f"{self._path}/groups/{group}")

    def group_families(self, group: int) -> Iterator[Family]:
        return self._transport.items(Family, f"{self._path}/groups/{group}/families")

    def group_utterances(self, group: int) -> Iterator[Utterance]:
        return self._transport.items(Utterance, f"{self._path}/groups/{group}/utterances")

    def _of_discovery(self, discovery: Discovery | None) -> str:
        return f"{self._path}/discoveries/{(discovery or self.discovery()).id}"
