"""Sampling errors of plug-in statistics under fixed encoders."""
