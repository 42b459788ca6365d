"""Graphs and charts as PNG, PDF and SVG files. Matplotlib paints them, so no browser is needed."""
