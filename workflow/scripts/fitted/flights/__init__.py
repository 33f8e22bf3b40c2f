"""The fixed-encoder and fitted-encoder comparisons on a real contingency table."""
