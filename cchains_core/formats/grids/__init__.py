"""From files of any kind to grids of cells, and from cells to numbers."""
