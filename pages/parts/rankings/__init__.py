"""The parts of the Rankings page."""
