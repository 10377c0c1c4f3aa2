"""Model versions: what the metric and sct services share in training, storing and serving them."""
