"""Principal component analysis that is exact by default and checks its own answer."""

__version__ = "0.1.0"
