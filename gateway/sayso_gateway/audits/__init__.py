"""Random samples of traffic, labelled blind and kept out of training."""
