"""gunicorn, set up for many waiting clients."""
