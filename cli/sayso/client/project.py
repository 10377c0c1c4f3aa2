"""The client's handle on one project: importing, rules, families and clusters."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from sayso.client.archives import ArchiveCalls
from sayso.client.discovery import DiscoveryCalls
from sayso.client.erasure import ErasureCalls
from sayso.client.labelling import LabellingCalls
from sayso.client.models import ModelCalls
from sayso.client.results import ResultCalls
from sayso.client.taxonomy import TaxonomyCalls
from sayso.client.trees import TreeCalls
from sayso_core.rules import RuleSet
from sayso_gateway.clusters.schemas import (
    Cluster,
    Clustering,
    ClusterLabels,
    LabelledClusters,
    Purity,
)
from sayso_gateway.families.schemas import Family, Reduction, Utterance
from sayso_gateway.imports.schemas import ImportOutcome, Preview
from sayso_gateway.projects.schemas import Project
from sayso_gateway.rules.schemas import Analyses, Analysis, RulePreview, Rules

RESULT_FILES = ("utterances.csv", "families.csv", "clusters.csv", "report.html")


class ProjectClient(
    TaxonomyCalls,
    ModelCalls,
    TreeCalls,
    ArchiveCalls,
    ErasureCalls,
    DiscoveryCalls,
    LabellingCalls,
    ResultCalls,
):
    def details(self) -> Project:
        return self._transport.get(Project, self._path)

    def update(
        self,
        *,
        name: str | None = None,
        multi_label: bool | None = None,
        mask_imports: bool | None = None,
    ) -> Project:
        body = {"name": name, "multi_label": multi_label, "mask_imports": mask_imports}
        project = self._transport.call(Project, "PATCH", self._path, json=body)
        self.name = project.name
        return project

    def delete(self) -> None:
        """Erase the project and everything in it."""
        self._transport.send("DELETE", self._path)

    def preview(self, path: str | PathLike[str], **options: object) -> Preview:
        """How `import_files` would read a file's first rows, or why it would refuse them."""
        upload = f"{self._path}/uploads/{self._upload(path)}"
        return self._transport.post(Preview, f"{upload}/preview", options)

    def import_files(self, *paths: str | PathLike[str], **options: object) -> list[ImportOutcome]:
        """Import all of the files or none. The options are those of `sayso import`."""
        body = {"uploads": [self._upload(path) for path in paths], "options": options}
        return self._transport.run("POST", f"{self._path}/imports", body).imports

    def utterances(self) -> Iterator[Utterance]:
        return self._transport.items(Utterance, f"{self._path}/utterances")

    def utterance(self, utterance: int) -> Utterance:
        return self._transport.get(Utterance, f"{self._path}/utterances/{utterance}")

    def turns(self, conversation: int) -> Iterator[Utterance]:
        """A conversation's turns in order, the agents' too."""
        return self._transport.items(Utterance, f"{self._path}/conversations/{conversation}/turns")

    def rules(self, version: int | None = None) -> Rules:
        return self._transport.get(Rules, f"{self._path}/rules", version=version)

    def set_rules(self, rules: RuleSet, *, replaces: int | None = None) -> Reduction:
        """Save a new version of the rules, and find the families again."""
        body = {"rules": rules.model_dump(mode="json"), "replaces": replaces}
        self._transport.run("PUT", f"{self._path}/rules", body)
        return self.reduction()

    def preview_rules(self, rules: RuleSet) -> RulePreview:
        """Which families would merge or split under these rules. Nothing is saved."""
        body = {"rules": rules.model_dump(mode="json")}
        preview = self._transport.run("POST", f"{self._path}/rules/preview", body).preview
        assert preview
        return preview

    def set_language(self, language: str) -> None:
        """Switch to a language's built-in rules, and find the families again."""
        self._transport.run("PUT", f"{self._path}/language", {"language": language})

    def set_encoder(self, encoder: str) -> None:
        """Switch to `auto`, `english`, `multilingual` or a sentence-transformers model."""
        self._transport.run("PUT", f"{self._path}/encoder", {"encoder": encoder})

    def analyze(self, texts: Sequence[str], rules: RuleSet | None = None) -> list[Analysis]:
        """Tokens, entities and family keys under the project's rules, or under `rules`."""
        body = {"texts": list(texts), "rules": rules and rules.model_dump(mode="json")}
        return self._transport.post(Analyses, f"{self._path}/analyze", body).items

    def reduction(self) -> Reduction:
        return self._transport.get(Reduction, f"{self._path}/reduction")

    def families(self, cluster: int | None = None) -> Iterator[Family]:
        """All families, largest first, or those of a cluster, most typical first."""
        owner = self._path if cluster is None else f"{self._path}/clusters/{cluster}"
        return self._transport.items(Family, f"{owner}/families")

    def members(self, family: int) -> Iterator[Utterance]:
        return self._transport.items(Utterance, f"{self._path}/families/{family}/members")

    def cluster(self, **settings: object) -> Clustering:
        """Cluster the families. The settings are those of `sayso mine`."""
        result = self._transport.run("POST", f"{self._path}/clusterings", settings)
        return self._transport.get(Clustering, f"{self._path}/clusterings/{result.clustering}")

    def clustering(self) -> Clustering:
        """The clustering that was asked for last, which is the default of the calls below."""
        return self._transport.get(Clustering, f"{self._path}/clustering")

    def clusters(self, clustering: Clustering | None = None) -> list[Cluster]:
        return list(self._transport.items(Cluster, f"{self._of(clustering)}/clusters"))

    def cluster_labels(self, clustering: Clustering | None = None) -> list[ClusterLabels]:
        """How much of each cluster has a type. Clusters with none are left out."""
        return self._transport.get(LabelledClusters, f"{self._of(clustering)}/labels").items

    def purity(self, clustering: Clustering | None = None) -> Purity:
        return self._transport.get(Purity, f"{self._of(clustering)}/purity")

    def mark_small_talk(self, cluster: int, small_talk: bool = True) -> Cluster:
        body = {"small_talk": small_talk}
        return self._transport.call(Cluster, "PATCH", f"{self._path}/clusters/{cluster}", json=body)

    def save_results(
        self,
        folder: str | PathLike[str],
        clustering: Clustering | None = None,
        *,
        mask: bool = True,
    ) -> list[Path]:
        """Write the CSV files and the report into a folder."""
        source = self._of(clustering)
        Path(folder).mkdir(parents=True, exist_ok=True)
        paths = [Path(folder, name) for name in RESULT_FILES]
        for path in paths:
            self._transport.download(f"{source}/{path.name}", path, mask=mask)
        return paths

    def _of(self, clustering: Clustering | None) -> str:
        return f"{self._path}/clusterings/{(clustering or self.clustering()).id}"
