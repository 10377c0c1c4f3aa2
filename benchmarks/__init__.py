"""Quality and speed on public corpora, beside the peers. docs/benchmarks.md has the figures."""
