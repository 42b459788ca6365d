"""Charts, drawings and the report, for pages, commands and notebooks alike."""
