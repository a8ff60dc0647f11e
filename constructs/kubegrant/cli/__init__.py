"""The `kubegrant` command: one thin module for each subcommand."""
