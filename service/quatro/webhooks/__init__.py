"""This package posts a seat's turns to its webhook, and plays the move that comes back."""
