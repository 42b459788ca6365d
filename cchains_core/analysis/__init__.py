"""What a network says: contrast, rankings, chains and panels."""
