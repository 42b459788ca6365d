"""What the pages and the commands both hand out: the result files, and the command that repeats them."""
