"""This package is the job worker, which watches the queues and runs each job as it falls due."""
