"""Joint distributions and encoders."""
