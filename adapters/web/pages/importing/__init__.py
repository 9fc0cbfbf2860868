"""The Import page: files, and a first rubric."""
