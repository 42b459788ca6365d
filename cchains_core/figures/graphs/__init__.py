"""Drawings of graphs: what they hold, their layout and their files."""
