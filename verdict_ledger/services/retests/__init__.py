"""Opening, reading and closing retests."""
