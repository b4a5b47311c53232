"""The arena plays bots against each other on one machine, with no server."""
