"""Plain array work: checks of values, duplicate rows, weights, sorting and the median."""
