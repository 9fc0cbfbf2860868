"""Which records are one paper, and putting that right."""
