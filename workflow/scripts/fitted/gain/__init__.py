"""The relative sample complexity of simultaneous and independent compression."""
