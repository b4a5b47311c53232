"""What is served beside the API: probes, metrics, documents and the browser client."""
