"""Runs the commands of `verify.run` on a copy of a checkout."""
