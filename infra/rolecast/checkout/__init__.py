"""Reads what a project's checkout asks of a toolchain. It runs none of the checkout's code."""
