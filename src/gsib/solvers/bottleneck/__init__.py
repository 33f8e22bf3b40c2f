"""The search for the optimal encoders at one value of β."""
