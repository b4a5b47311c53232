"""Every Redis key and script. Nothing here knows what a tile is."""
