"""The answer at a glance, for the Overview page and the report: in words, as a map, and as a heat map."""
