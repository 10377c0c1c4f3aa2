"""Texts as a model sees them, by the reducer's rules and encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sayso_core.database import Scope, transaction
from sayso_core.examples import Floats, Inputs, Progress, no_progress
from sayso_core.hashing import key_of
from sayso_core.records import vectors
from sayso_core.rpc import stubs
from sayso_core.v1.reducer_pb2 import Analysis, AnalyzeRequest

TEXTS_A_CALL = 1000
CHARACTERS_A_CALL = 200_000  # keeps a call of long texts well inside its deadline


@dataclass(frozen=True)
class Read:
    texts: Sequence[str]
    analyses: list[Analysis]
    vectors: Floats  # (texts, dimensions), or (texts, 0) for a model that takes none

    def inputs(self) -> Inputs:
        """The view of the models that read words."""
        return Inputs(
            [analysis.to_encode for analysis in self.analyses],
            [analysis.normalized.split() for analysis in self.analyses],
            self.vectors,
        )


@dataclass(frozen=True)
class Reader:
    scope: Scope
    rule_version: int
    encoder: str | None  # None to go without vectors
    spans: bool = False

    def read(
        self, texts: Sequence[str], progress: Progress = no_progress, *, encoded: bytes = b""
    ) -> Read:
        """New texts, each analysed and encoded in one call, unless their vectors are given."""
        if not encoded or self.encoder is None:
            return self._ask(texts, self.encoder, progress)
        given = np.frombuffer(encoded, vectors.WIRE_TYPE).reshape(len(texts), -1)
        return replace(self._ask(texts, None, progress), vectors=given)

    def read_known(self, texts: Sequence[str], progress: Progress = no_progress) -> Read:
        """Texts of the project, most of which have a stored vector."""
        read = self._ask(texts, None, progress)
        if self.encoder is None or not texts:
            return read
        to_encode = [analysis.to_encode for analysis in read.analyses]
        keys = np.array([key_of(text) for text in to_encode], np.int64)
        with transaction(self.scope, snapshot=True) as db:
            stored = np.isin(keys, vectors.all_stored_keys(db, self.encoder))
            found = vectors.load_vectors(db, self.encoder, keys[stored])
        missing = self._ask(
            [texts[row] for row in np.flatnonzero(~stored).tolist()], self.encoder, progress
        )
        rows = np.empty((len(texts), max(found.shape[1], missing.vectors.shape[1])), np.float32)
        for which, values in ((stored, found), (~stored, missing.vectors)):
            if which.any():  # rounded alike, so that it is of no account which were stored
                rows[which] = values.astype(vectors.STORED_TYPE)
        return Read(texts, read.analyses, rows)

    def _ask(self, texts: Sequence[str], encoder: str | None, progress: Progress) -> Read:
        analyses: list[Analysis] = []
        data = bytearray()
        for batch in batches(texts):
            progress(len(analyses), len(texts))
            reply = stubs.reducer.nearest().Analyze(
                AnalyzeRequest(
                    scope=stubs.scope_message(self.scope),
                    rule_version=self.rule_version,
                    texts=batch,
                    spans=self.spans,
                    encoder=encoder,
                )
            )
            analyses += reply.analyses
            data += reply.vectors
        width = len(data) // vectors.WIRE_TYPE.itemsize // max(len(texts), 1)
        return Read(
            texts, analyses, np.frombuffer(data, vectors.WIRE_TYPE).reshape(len(texts), width)
        )


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Runs of the texts, each of a size that suits one gRPC call."""
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text)
        if end == len(texts) or end - start == TEXTS_A_CALL or characters >= CHARACTERS_A_CALL:
            yield texts[start:end]
            start, characters = end, 0
