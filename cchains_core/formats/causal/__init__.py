"""What the search for hidden causes reads: known networks, and tables of variables."""
