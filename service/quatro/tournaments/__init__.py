"""Round robins and Swiss tournaments: pure pairing and standings, and the steps that drive them."""
