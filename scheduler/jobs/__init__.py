"""Execute a run, with one module for each kind of job."""
