"""What a job worker does: it watches the queues, and runs each kind of job as it falls due."""
