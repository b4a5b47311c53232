"""Sets gunicorn up for many waiting clients, and runs the embedded Redis."""
