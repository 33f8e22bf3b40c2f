"""The optimal encoders as a function of β: information curves and their bifurcations."""
