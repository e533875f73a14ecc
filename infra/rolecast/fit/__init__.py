"""Fits a spec to a checkout by running its configure step, for `init --project --try`."""
