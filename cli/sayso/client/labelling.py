"""The client's calls for the labelling guide, for batches, and for a labeller's queue."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from sayso.client.calls import ProjectCalls
from sayso_core.errors import InvalidInputError
from sayso_gateway.guides.schemas import ChosenExample, Guide, GuideVersion
from sayso_gateway.history.schemas import Change
from sayso_gateway.labelling.schemas import (
    Agreement,
    Batch,
    BatchProgress,
    Hand,
    Item,
    ItemState,
    NewBatch,
    OwnAnswer,
    Queue,
)

Version = int | Literal["draft"] | None
"""A published version of the guide, the draft, or with None the latest version."""

GUIDE_FORMATS = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}


class LabellingCalls(ProjectCalls):
    """Part of `ProjectClient`."""

    def draft_guide(self) -> Guide:
        """Choose examples and contrasts afresh from the labels. Analysts' edits stay."""
        self._transport.run("POST", f"{self._path}/guide/draft")
        return self.guide("draft")

    def guide(self, version: Version = None, *, mask: bool = True) -> Guide:
        path, query = self._guide_address(version)
        return self._transport.get(Guide, path, mask=mask, **query)

    def save_guide(
        self, out: str | PathLike[str], version: Version = None, *, mask: bool = True
    ) -> None:
        """Write the guide as printable HTML or as Markdown, by the ending of `out`."""
        kind = GUIDE_FORMATS.get(Path(out).suffix.lower())
        if kind is None:
            raise InvalidInputError(f"End {out} in .html or .md, to say which to write.")
        path, query = self._guide_address(version)
        self._transport.download(f"{path}.{kind}", Path(out), mask=mask, **query)

    def write_introduction(self, text: str) -> None:
        self._edit_guide("introduction", text=text)

    def write_guidance(self, type: int, text: str) -> None:
        self._edit_guide(f"types/{type}/guidance", text=text)

    def write_contrast(
        self, type: int, rival: int, text: str = "", *, hidden: bool = False
    ) -> None:
        """Say how to tell two types apart, or leave the pair out of the guide."""
        self._edit_guide(f"types/{type}/contrasts/{rival}", text=text, hidden=hidden)

    def add_example(self, utterance: int, note: str = "", near_miss_of: Iterable[int] = ()) -> None:
        """Show a labelled utterance under its types, and as a near miss of any others."""
        self._edit_guide(f"examples/{utterance}", note=note, near_miss_of=list(near_miss_of))

    def hide_example(self, utterance: int) -> None:
        self._edit_guide(f"examples/{utterance}", shown=False)

    def forget_example(self, utterance: int) -> None:
        """Take back `add_example` or `hide_example`."""
        self._transport.send("DELETE", f"{self._path}/guide/draft/examples/{utterance}")

    def chosen_examples(self) -> Iterator[ChosenExample]:
        return self._transport.items(ChosenExample, f"{self._path}/guide/draft/examples")

    def publish_guide(self, *, title: str | None = None, note: str = "") -> GuideVersion:
        body = {"title": title, "note": note}
        return self._transport.post(GuideVersion, f"{self._path}/guide/versions", body)

    def guide_versions(self) -> Iterator[GuideVersion]:
        return self._transport.items(GuideVersion, f"{self._path}/guide/versions")

    def plan_batch(self, **fields: Any) -> BatchProgress:
        """Put utterances in the labellers' queue. Takes the fields of `NewBatch`."""
        body = NewBatch(**fields).model_dump(mode="json", exclude_unset=True)
        return self._transport.post(BatchProgress, f"{self._path}/batches", body)

    def batches(self) -> Iterator[Batch]:
        return self._transport.items(Batch, f"{self._path}/batches")

    def batch(self, batch: int) -> BatchProgress:
        return self._transport.get(BatchProgress, f"{self._path}/batches/{batch}")

    def set_batch_state(
        self, batch: int, state: Literal["open", "paused", "closed"]
    ) -> BatchProgress:
        path = f"{self._path}/batches/{batch}"
        return self._transport.call(BatchProgress, "PATCH", path, json={"state": state})

    def delete_batch(self, batch: int) -> None:
        self._transport.send("DELETE", f"{self._path}/batches/{batch}")

    def batch_items(self, batch: int, state: ItemState | None = None) -> Iterator[Item]:
        return self._transport.items(Item, f"{self._path}/batches/{batch}/items", state=state)

    def agreement(self, batch: int | None = None) -> Agreement:
        """Krippendorff's alpha, in one batch or in all."""
        return self._transport.get(Agreement, f"{self._path}/agreement", batch=batch)

    def settle_agreed(self, batch: int, *, dry_run: bool = False) -> Change:
        path = f"{self._path}/batches/{batch}/settle"
        return self._transport.change(Change, "POST", path, None, dry_run=dry_run)

    def settle(
        self,
        batch: int,
        utterance: int,
        types: Iterable[int],
        *,
        add_to_guide: bool = False,
        note: str = "",
    ) -> Change:
        """Decide one item. No types means that none applies."""
        body = {"types": list(types), "add_to_guide": add_to_guide, "note": note}
        path = f"{self._path}/batches/{batch}/items/{utterance}/settle"
        return self._transport.change(Change, "POST", path, body)

    def queue(self) -> Queue:
        return self._transport.get(Queue, f"{self._path}/queue")

    def take(self, limit: int = 5) -> Hand:
        """The caller's unanswered items, topped up to `limit`."""
        return self._transport.change(Hand, "POST", f"{self._path}/queue/take", {"limit": limit})

    def answer(
        self, utterance: int, types: Iterable[int] | None, *, guide: int | None = None
    ) -> OwnAnswer:
        """Answer or correct an item. No types means that none applies, and None means unsure."""
        given = {"unsure": True} if types is None else {"types": list(types)}
        body = {"utterance": utterance, "guide": guide, **given}
        return self._transport.change(OwnAnswer, "POST", f"{self._path}/queue/answers", body)

    def _guide_address(self, version: Version) -> tuple[str, dict[str, int]]:
        if version == "draft":
            return f"{self._path}/guide/draft", {}
        return f"{self._path}/guide", {} if version is None else {"version": version}

    def _edit_guide(self, part: str, **body: object) -> None:
        self._transport.send("PUT", f"{self._path}/guide/draft/{part}", json=body)
