"""What a caller sees of games, players and tournaments, as JSON and as text. It does no I/O."""
