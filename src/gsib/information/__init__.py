"""Entropies, and the statistics that are weighted sums of them."""
