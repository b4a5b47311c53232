"""What a caller sees of games, players and tournaments, as JSON and as text. Pure."""
