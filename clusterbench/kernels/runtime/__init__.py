"""How kernels are compiled, cached and run: numba, SIMD vectors and threads."""
