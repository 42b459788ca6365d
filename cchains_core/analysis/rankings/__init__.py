"""Genes and vertices, best first."""
