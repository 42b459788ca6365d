"""From grids to a cohort: the layouts of expression tables, sample sheets and annotations."""
