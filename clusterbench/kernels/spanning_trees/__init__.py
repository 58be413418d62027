"""The exact Euclidean minimum spanning tree, and what the graph pyramid does with it."""
