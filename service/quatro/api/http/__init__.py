"""What all resources share: declaring a route, reading a request, and answering it."""
