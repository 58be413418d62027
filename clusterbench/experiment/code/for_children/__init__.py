"""A folder for the path of the Python programs that a plug-in starts."""
