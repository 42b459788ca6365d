"""Simulated data with a known truth, and how much of that truth a method finds."""
