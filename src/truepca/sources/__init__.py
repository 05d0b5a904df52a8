"""Kinds of data, one a file, behind the few operations that solvers need."""
