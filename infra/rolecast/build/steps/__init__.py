"""Runs a playbook's steps in sandboxes, or takes them from the cache."""
