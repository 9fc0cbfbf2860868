"""The built-in rubrics, as ordinary rubric files."""
