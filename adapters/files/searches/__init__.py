"""A literature search's results, as databases and reference managers export them."""
