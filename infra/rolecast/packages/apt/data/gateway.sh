#!/bin/sh
# Tells apt its proxy in a sandbox that has no network. What apt installs is checked against the lock, and
# what it only downloads is not, so such a command gets none.
if tr '\0' '\n' < "/proc/$PPID/cmdline" | grep -qxE 'download|source|changelog|--download-only|-[a-z]*d[a-z]*'; then
  echo DIRECT
else
  cat "${0%/apt/*}/locked/gateway"
fi
