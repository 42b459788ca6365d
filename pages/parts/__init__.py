"""What the pages are made of: state, background jobs and widgets."""
