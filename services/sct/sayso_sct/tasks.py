"""The sct service's job: grow a version's trees."""

from functools import partial

from sayso_core.jobs.attempt import Task
from sayso_core.models.training import train
from sayso_sct.learner import TreeLearner

TASKS: dict[str, Task] = {"train-sct": partial(train, TreeLearner())}
