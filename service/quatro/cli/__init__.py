"""The `quatro` command."""
