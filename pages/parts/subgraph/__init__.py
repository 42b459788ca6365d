"""The parts of the Cancer subgraph page."""
