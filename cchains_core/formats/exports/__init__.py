"""Results, for spreadsheets and graph tools."""
