"""Running a model judge."""
