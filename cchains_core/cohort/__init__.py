"""Expression, groups and scale, and the 0/1 matrix made from them."""
