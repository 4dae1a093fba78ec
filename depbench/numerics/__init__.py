"""Array kernels shared by detectors."""
