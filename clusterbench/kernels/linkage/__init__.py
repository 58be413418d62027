"""The linkages of agglomerative clustering. Single linkage is a spanning tree instead."""
