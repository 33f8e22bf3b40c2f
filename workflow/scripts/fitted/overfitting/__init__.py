"""The gap between the in-sample and the population information of fitted encoders."""
