"""What a candidate rubric would decide."""
