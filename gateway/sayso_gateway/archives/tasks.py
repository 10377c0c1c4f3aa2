from sayso_core.jobs.attempt import Task

TASKS: dict[str, Task] = {}
