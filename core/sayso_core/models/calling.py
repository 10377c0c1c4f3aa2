"""Calling a version, through whichever service has its kind."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context

from sayso_core.database import Scope
from sayso_core.examples import Floats
from sayso_core.models.reading import TEXTS_A_CALL, batches
from sayso_core.models.settings import TrainingSettings
from sayso_core.records.vectors import WIRE_TYPE
from sayso_core.rpc import stubs
from sayso_core.v1.metric_pb2_grpc import MetricStub
from sayso_core.v1.models_pb2 import PredictReply, PredictRequest
from sayso_core.v1.sct_pb2_grpc import SctStub

CALLS_AT_ONCE = 2  # so that the cores have work while a batch is analysed, sent or written out


def service_of(settings: TrainingSettings) -> MetricStub | SctStub:
    return stubs.sct() if settings.service == "sct" else stubs.metric.nearest()


def predict(
    scope: Scope,
    version: int,
    settings: TrainingSettings,
    texts: Sequence[str],
    *,
    explain: bool = False,
    scores: bool = False,
    brief: bool = False,
    vectors: Floats | None = None,
) -> Iterator[PredictReply]:
    """A reply for each batch of the texts. With no texts, one call loads the model.

    `vectors`, made under the version's rules and encoder, spare encoding the texts again.
    """

    def requests() -> Iterator[PredictRequest]:
        end = 0
        for batch in batches(texts) if texts else [()]:
            start, end = end, end + len(batch)
            yield PredictRequest(
                scope=stubs.scope_message(scope),
                version=version,
                texts=batch,
                explain=explain,
                scores=scores,
                brief=brief,
                vectors=b"" if vectors is None else vectors[start:end].astype(WIRE_TYPE).tobytes(),
            )

    def call(request: PredictRequest) -> PredictReply:
        reply: PredictReply = service_of(settings).Predict(request)
        return reply

    if len(texts) <= TEXTS_A_CALL:
        yield from map(call, requests())
        return
    with ThreadPoolExecutor(CALLS_AT_ONCE) as pool:
        under_way: deque[Future[PredictReply]] = deque()
        for request in requests():
            under_way.append(pool.submit(copy_context().run, call, request))
            if len(under_way) > CALLS_AT_ONCE:
                yield under_way.popleft().result()
        for reply in under_way:
            yield reply.result()
