"""The files of the original batch program."""
