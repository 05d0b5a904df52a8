"""Solvers, one a file. Each is a function from a `View` and a `Request` to a `Spectrum`."""
