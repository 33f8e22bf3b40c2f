"""Co-clustering by belief propagation in a degree-corrected block model."""
