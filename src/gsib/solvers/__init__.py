"""Solvers for the one-sided and the symmetric bottleneck."""
