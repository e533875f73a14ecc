"""Where rolecast keeps its own files in a step's sandbox."""

#: A volume, and so part of no layer. Roles that clean an image empty /run and /tmp, and leave /dev alone.
WORK = "/dev/.rolecast"
#: The volume of downloads, which all builds share.
DOWNLOADS = f"{WORK}/downloads"
DOWNLOADS_VOLUME = "rolecast-downloads"
#: The volume with the spec's `caches`, and how the names of such volumes begin.
CACHES = f"{WORK}/caches"
CACHES_VOLUME = "rolecast-caches-"
#: The uv that a step may borrow. It is put there when a command first names it.
UV = f"{WORK}/uv"
#: The files that a lock gives the running step.
LOCKED = f"{WORK}/locked"
#: The proxy through which a sandbox with no network reaches the locked files that the controller lacks.
GATEWAY_PORT = 47113
GATEWAY = f"http://127.0.0.1:{GATEWAY_PORT}"
