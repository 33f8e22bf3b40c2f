"""The sample complexity of unconstrained encoders, against its theoretical limits."""
