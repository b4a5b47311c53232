"""Work that falls due: lanes, leases and the processes that take it. It knows no kind of job."""
