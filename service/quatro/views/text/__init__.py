"""A view as text, for the API and the terminal alike. It knows only what the projection shows."""
