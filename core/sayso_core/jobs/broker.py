"""Waking workers through Celery."""

import logging
from functools import cache

from celery import Celery
from kombu.exceptions import OperationalError
from prometheus_client import Counter

from sayso_core.settings import settings

CLAIM_TASK = "sayso.claim"
FAILURES = Counter("sayso_redis_failures", "Messages for workers that Redis did not take.")

log = logging.getLogger(__name__)


@cache
def celery_app() -> Celery:
    app = Celery("sayso", broker=settings().require("redis_url"))
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 1, "max_retries": 0},
    )
    return app


def wake_worker() -> None:
    """Ask one worker to look for work. A lost message costs only the wait for the next sweep."""
    try:
        celery_app().send_task(CLAIM_TASK)
    except OperationalError as error:
        FAILURES.inc()
        log.warning("Redis is unavailable, so the job waits for a sweep: %s", str(error))
