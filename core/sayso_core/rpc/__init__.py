"""gRPC plumbing: authenticated servers and channels that carry Sayso's errors."""
