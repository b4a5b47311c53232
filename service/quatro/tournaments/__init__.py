"""This package runs tournaments: pure pairing and standings, and the job that drives them."""
