"""The colours and markers of every figure. This module does not import Matplotlib."""

# The colour-blind-safe palette of Okabe and Ito. The first two belong to the two methods.
SIMULTANEOUS = "#0072B2"
INDEPENDENT = "#D55E00"
GREEN = "#009E73"
PINK = "#CC79A7"
SKY = "#56B4E9"
ORANGE = "#E69F00"
GREY = "#666666"
MARKERS = "osD^vP*X"
