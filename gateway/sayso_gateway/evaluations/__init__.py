"""The NLU metric, test logs, diagnoses and comparisons of model versions."""
