"""What the production model does not cover in new traffic."""
