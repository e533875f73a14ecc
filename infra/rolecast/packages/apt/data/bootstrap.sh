# Turns the bare files of Debian's essential packages into an installed system.
# Runs in a container with no network, in a folder with first/*.deb, rest/*.deb and debian.sources.
set -eu
exec 2>&1
umask 022
export DEBIAN_FRONTEND=noninteractive LC_ALL=C
# Python's own cache files hold the source's time, which the layer changes. With SOURCE_DATE_EPOCH set,
# those that the packages compile hold its hash.
export PYTHONDONTWRITEBYTECODE=1 PYTHONHASHSEED=0

cat >/usr/sbin/policy-rc.d <<'END'
#!/bin/sh
# Installing a package in a container starts no service.
exit 101
END
chmod 755 /usr/sbin/policy-rc.d

cat >/etc/dpkg/dpkg.cfg.d/container <<'END'
# An image is kept only once it is complete, so syncing each file gains nothing.
force-unsafe-io
END

cat >/etc/apt/apt.conf.d/50container <<'END'
// Small lists: compressed, and with no translations.
Acquire::Languages "none";
Acquire::GzipIndexes "true";
// `apt-get autoremove` also removes what is merely suggested.
APT::AutoRemove::SuggestsImportant "false";
END

# The essential packages depend on each other in circles. Their files are there already, so any order
# works, once the first users and folders exist.
: >/var/lib/dpkg/status
dpkg --force-depends --install first/base-passwd.deb
rm first/base-passwd.deb
dpkg --force-depends --install first/*.deb
# apt orders the rest, and fails if any dependency of the whole set is unmet.
apt-get install --yes --no-remove --no-install-recommends -o Dpkg::Use-Pty=false -o APT::Sandbox::User=root ./rest/*.deb

cat debian.sources >/etc/apt/sources.list.d/debian.sources

[ ! -e slim.py ] || python3 -c 'import slim; slim.slim()'

# What an engine or this run added.
rm -f /.dockerenv /etc/mtab /etc/machine-id /var/log/alternatives.log /var/log/dpkg.log /var/log/apt/*
