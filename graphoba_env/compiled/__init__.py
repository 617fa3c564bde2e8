"""Everything that touches Numba itself: the decorators, the cache and the intrinsics."""
