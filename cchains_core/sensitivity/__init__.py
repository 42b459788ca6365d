"""Which findings survive another threshold, other patients, and chance."""
