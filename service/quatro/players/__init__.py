"""Who is asking: names, tokens, and requests that may come again."""
