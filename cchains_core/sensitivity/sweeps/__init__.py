"""The method at other settings."""
