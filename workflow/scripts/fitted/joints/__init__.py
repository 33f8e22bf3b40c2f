"""The sample complexity of each method on user-supplied joint distributions."""
