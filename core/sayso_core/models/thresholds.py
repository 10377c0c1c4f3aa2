from sayso_metric.out_of_scope import decision_threshold, threshold

__all__ = ["decision_threshold", "threshold"]
