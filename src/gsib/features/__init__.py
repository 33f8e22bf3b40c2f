"""The bottleneck with linear encoders, for paired rows of features."""
