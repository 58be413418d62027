"""All that is particular to `cluster`: its options, the choice of k, the fit and the profiles."""
