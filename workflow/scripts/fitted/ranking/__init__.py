"""Whether the bias of a loss changes its ranking of encoders."""
