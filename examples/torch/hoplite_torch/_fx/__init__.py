"""Runs hoplite's passes on `torch.fx` graphs, in this process."""
