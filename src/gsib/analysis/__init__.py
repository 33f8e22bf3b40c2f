"""Cluster a table of counts or paired features, and evaluate the clusters on held-out data."""
