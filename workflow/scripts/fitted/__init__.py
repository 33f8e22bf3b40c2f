"""The studies that fit encoders to samples, and the fitting methods that they share."""
