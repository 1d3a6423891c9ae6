"""hoplite as a pass of Inductor's. docs/inductor.md follows a graph through these files."""
