"""Turn a check's output into a fingerprint, a diagnosis and a digest."""
