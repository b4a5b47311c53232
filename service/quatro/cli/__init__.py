"""The `quatro` command. Each subcommand has a module of the same name, with a `run` function."""
