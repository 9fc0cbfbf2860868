"""Who gave which label, and the agreement figures that follow."""
