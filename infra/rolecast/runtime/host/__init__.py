"""The runtime of `verify --host`: its only image is this machine, and commands run as the caller."""
