"""The image that a build starts from, and the Python that Ansible needs in it."""
