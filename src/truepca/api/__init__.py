"""`fit` and `analyze`: where a path becomes data."""
