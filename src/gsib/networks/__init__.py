"""The layers of a feed-forward network, and finite samples, on the information plane."""
