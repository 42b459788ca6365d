"""Whether findings hold in patients who had no say in them."""
