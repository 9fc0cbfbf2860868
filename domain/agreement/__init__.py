"""Agreement between raters: its coefficients, and the cautions that go with them."""
