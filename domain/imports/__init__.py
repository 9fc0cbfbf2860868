"""Which events an import recorded, and the rules for withdrawing them."""
