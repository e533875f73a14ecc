"""Builds development images from Ansible roles, and proves the toolchain before it tags."""

__version__ = "0.2.0"
