"""What `sayso mine` shows in the terminal."""

from collections.abc import Callable, Iterator

from sayso.commands.terminal import table
from sayso_core import masking
from sayso_core.figures import counted, percent
from sayso_gateway.clusters.schemas import Cluster, Clustering, Listing, Purity

REASONS_SHOWN = 20
SMALL_TALK_SHOWN = 5


def summary_lines(
    clustering: Clustering, clusters: list[Cluster], purity: Purity, *, masked: bool
) -> Iterator[str]:
    reduction, listing = clustering.reduction, Listing.of(clusters)
    shown = masking.mask if masked else str
    yield ""
    yield from table(
        ["Reduction", "Count"],
        [
            *[(stage, f"{count:,}") for stage, count in reduction.stages()],
            ("Redundancy", percent(reduction.redundancy)),
        ],
        figures="Count",
    )
    yield from _cluster_lines("Reasons for contact", listing.reasons, REASONS_SHOWN, shown)
    yield from _cluster_lines("Small talk", listing.small_talk, SMALL_TALK_SHOWN, shown)
    yield ""
    for other in listing.other:
        yield (
            f"Other: {counted(other.utterances, 'utterance')} ({percent(other.share)}) in groups "
            f"of fewer than {clustering.settings.min_size}."
        )
    if purity.acp is not None and purity.atp is not None:
        yield (
            f"Against the labels of {counted(purity.utterances, 'utterance')}: cluster purity "
            f"(ACP) {percent(purity.acp)}, type purity (ATP) {percent(purity.atp)}."
        )


def _cluster_lines(
    title: str, clusters: list[Cluster], most: int, shown: Callable[[str], str]
) -> Iterator[str]:
    if not clusters:
        return
    share = percent(sum(cluster.share for cluster in clusters))
    extent = f"; the largest {most}" if len(clusters) > most else ""
    calls = ["Calls"] if clusters[0].conversation_share is not None else []
    yield ""
    yield (f"{title}: {counted(len(clusters), 'cluster')} with {share} of the utterances{extent}")
    yield from table(
        ["Cluster", "Name", "Utterances", "Share", *calls, "Families", "Example"],
        [
            (
                str(cluster.id),
                cluster.name,
                f"{cluster.utterances:,}",
                percent(cluster.share),
                *[percent(cluster.conversation_share or 0) for _ in calls],
                f"{cluster.families:,}",
                shown(cluster.examples[0].text),
            )
            for cluster in clusters[:most]
        ],
        figures="Cluster Utterances Share Calls Families",
    )
