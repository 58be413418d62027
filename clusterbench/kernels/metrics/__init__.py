"""The loops of the metrics that are too slow in NumPy on large tables."""
