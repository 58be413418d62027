"""Distances between points and centres, and the nearest or farthest of them."""
