"""Reading of files and data frames as counts, ordered pairs or rows of features."""
