"""Rules for research: the requirement catalogue, its gaps, and the coverage of answers."""
