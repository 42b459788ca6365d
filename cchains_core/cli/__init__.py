"""The ``cchains`` command: one module for each subcommand."""
