"""The tabs of the Hidden causes page, and what they share."""
