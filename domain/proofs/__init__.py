"""The Merkle tree, its proofs, and signed checkpoints."""
