"""The runtime on a Docker or Podman engine. No other code talks to one."""
