"""The method on other draws of the patients."""
