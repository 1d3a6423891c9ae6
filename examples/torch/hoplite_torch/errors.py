"""The package's exception."""


class HopliteError(RuntimeError):
    """hoplite-opt is missing, or a pass refused a graph."""
