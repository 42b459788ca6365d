"""Browsing and counting the arcs of each stage."""
