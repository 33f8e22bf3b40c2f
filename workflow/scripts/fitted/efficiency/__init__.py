"""The sample complexity of each method when it fits unconstrained encoders."""
