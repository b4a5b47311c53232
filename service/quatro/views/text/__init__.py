"""Renders views as text, for the API and the terminal. It knows only what the views show."""
