"""Events, rubrics, rules and statistics: pure, with no clock, I/O or database."""
