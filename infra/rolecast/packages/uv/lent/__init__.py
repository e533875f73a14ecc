"""Runs in the sandbox, in the Python that is installed into. Python 3.8's standard library only."""
