"""Which apt packages are slim, under plain ansible-playbook."""

from loopback import ARMOURED, publish_repository

NAMES = ["older", "slim", "own", "kept", "machine"]


def test_only_a_toolchains_new_packages_in_a_container_lose_their_manuals(start_target, base_image, site):
    target = start_target(base_image)
    target.sh("rm -rf /etc/apt/sources.list /etc/apt/sources.list.d/* /var/lib/apt/lists/*")
    files = {name: [f"usr/bin/{name}", f"usr/share/man/man9/{name}"] for name in NAMES}
    repository = publish_repository(site, "one", "stable", files) | {"signed_by": ARMOURED}

    def apt(*packages, **variables):
        return "rolecast_apt", {"rolecast_apt_packages": packages, **variables}

    faults = target.apply(
        apt("older", rolecast_apt_repositories=[repository]),
        apt("older", "slim", rolecast_apt_slim=True),
        apt("own"),
        apt("kept", rolecast_apt_slim=True, rolecast_slim="false"),
    )
    target.sh("rm /.dockerenv")
    assert not any(faults + target.apply(apt("machine", rolecast_apt_slim=True)))
    assert target.sh("ls /usr/share/man/man9").split() == sorted({*NAMES} - {"slim"})
    assert target.sh("slim; dpkg --verify slim") == "from the repository"
