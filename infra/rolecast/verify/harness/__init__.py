"""Runs the checks, and gives them the image and the tools with which they work on it."""
