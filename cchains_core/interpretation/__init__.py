"""What a network means to a biologist: its pathways, and how it bears on the patients."""
