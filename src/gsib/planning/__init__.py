"""Theoretical sample complexity of cluster recovery."""
