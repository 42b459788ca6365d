"""What is known of human genes, offline: symbols, types, cancer genes and pathways."""
