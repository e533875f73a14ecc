"""Links into /usr/local what the system lacks of /opt/conda-env. It runs in the target, on Python 3.8."""
