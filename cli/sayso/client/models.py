"""The client's calls for models: training, testing, auditing, promoting and predicting."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

from sayso.client.calls import ProjectCalls
from sayso_gateway.audits.schemas import Audit, AuditItem, AuditScore
from sayso_gateway.evaluations.schemas import Comparison, Evaluation, LogEntry
from sayso_gateway.history.schemas import Change
from sayso_gateway.jobs.schemas import JobResult
from sayso_gateway.models.schemas import Model, Promotion
from sayso_gateway.predictions.schemas import Predictions

File = str | PathLike[str]


class ModelCalls(ProjectCalls):
    """Part of `ProjectClient`. Options for a file are those of `sayso import`."""

    def train(self, **settings: object) -> Model:
        """Train and test a new version. The settings are those of `sayso train`."""
        return self.model(self._transport.run("POST", f"{self._path}/models", settings).version)

    def models(self) -> list[Model]:
        return list(self._transport.items(Model, f"{self._path}/models"))

    def model(self, version: int | None = None) -> Model:
        """A version, or the one in production."""
        path = "production" if version is None else f"models/{version}"
        return self._transport.get(Model, f"{self._path}/{path}")

    def promote(self, version: int, *, dry_run: bool = False) -> Promotion:
        options = {"json": {"version": version}, "params": {"dry_run": dry_run}}
        return self._transport.call(Promotion, "PUT", f"{self._path}/production", **options)

    def roll_back(self) -> Promotion:
        return self._transport.post(Promotion, f"{self._path}/production/rollback")

    def predict(
        self, texts: Sequence[str], *, version: int | None = None, explain: bool = False
    ) -> Predictions:
        body = {"texts": texts, "version": version, "explain": explain}
        return self._transport.post(Predictions, f"{self._path}/predict", body)

    def predict_file(
        self, file: File, out: File, *, version: int | None = None, **options: object
    ) -> JobResult:
        """Write a CSV file with a prediction for each row."""
        body = {"upload": self._upload(file), "version": version, "options": options}
        result = self._transport.run("POST", f"{self._path}/predictions", body)
        assert result.predictions
        self._transport.download(f"{self._path}/downloads/{result.predictions.download}", Path(out))
        return result

    def evaluate(
        self, version: int | None = None, file: File | None = None, **options: object
    ) -> Evaluation:
        """Test a version, by default the newest, on its held-out labels or on a labelled file."""
        model = self.model(version) if version else (self.models() or [self.model()])[-1]
        evaluation = model.evaluation
        if file or not evaluation:
            body = {"upload": self._upload(file), "options": options} if file else None
            path = f"{self._path}/models/{model.version}/evaluations"
            evaluation = self._transport.run("POST", path, body).evaluation
        return self._transport.get(Evaluation, f"{self._path}/evaluations/{evaluation}")

    def test_log(self, evaluation: Evaluation, **filters: object) -> Iterator[LogEntry]:
        """Worst first. The filters are `type`, `predicted`, `correct` and `suspects`."""
        return self._transport.items(
            LogEntry, f"{self._path}/evaluations/{evaluation.id}/log", **filters
        )

    def fix_label(self, evaluation: Evaluation, key: int, types: Sequence[int]) -> Change:
        """Give every utterance of a row of the log these types, in place of those that it has."""
        path = f"{self._path}/evaluations/{evaluation.id}/log/{key}/types"
        return self._transport.change(Change, "PUT", path, {"types": types})

    def compare(
        self, first: int, second: int, file: File | None = None, **options: object
    ) -> Comparison:
        """Two versions, each on its held-out labels or both on a labelled file."""
        a, b = (self.evaluate(version, file, **options).id for version in (first, second))
        return self._transport.get(Comparison, f"{self._path}/evaluations/{a}/comparison/{b}")

    def start_audit(self, size: int = 400) -> Audit:
        return self._transport.post(Audit, f"{self._path}/audits", {"size": size})

    def audits(self) -> list[Audit]:
        return list(self._transport.items(Audit, f"{self._path}/audits"))

    def audit_items(self, audit: int) -> Iterator[AuditItem]:
        """The sampled utterances that have no answer yet."""
        return self._transport.items(AuditItem, f"{self._path}/audits/{audit}/items")

    def answer_audit(self, audit: int, answers: Mapping[int, Sequence[int]]) -> Change:
        """For each utterance, all of its types; none if no type applies."""
        body = {"answers": [{"utterance": id_, "types": types} for id_, types in answers.items()]}
        return self._transport.change(Change, "POST", f"{self._path}/audits/{audit}/answers", body)

    def audit_score(self, audit: int, version: int) -> AuditScore:
        return self._transport.get(AuditScore, f"{self._path}/audits/{audit}/scores/{version}")
