"""This package identifies callers: their names and tokens, their retries and their rate limits."""
