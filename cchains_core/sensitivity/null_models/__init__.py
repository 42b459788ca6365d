"""What data with no relation between genes would give."""
