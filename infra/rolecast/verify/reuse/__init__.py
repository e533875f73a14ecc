"""Decides which results of an earlier verification still hold."""
