"""The parts of the Simulations page."""
