"""Simultaneous against independent compression, for Gaussian variables."""
