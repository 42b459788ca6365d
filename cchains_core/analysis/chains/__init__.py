"""The best routes from one alteration to another."""
