"""Exact nearest neighbours and minimum spanning trees, and the graph pyramid's use of them."""
