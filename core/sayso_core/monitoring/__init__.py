"""What operators see of a running role: its logs, its metrics and its probes."""
