"""Agreement between raters: its coefficients, and the monitors that watch it for drift."""
