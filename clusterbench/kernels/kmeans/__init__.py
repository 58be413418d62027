"""Lloyd's algorithm, its starts, and the parts of the searches that go on from it."""
