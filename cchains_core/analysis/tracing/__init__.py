"""What leads to a vertex, and what follows from it."""
