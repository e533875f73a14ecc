# Hints for tasks that were written for a server. The first entry that fits is shown.
#
# modules: the task's module is one of these, by its short name. Any, if left out.
# match:   a pattern that the task's output holds. Any output, if left out. Each program that the task
#          could not find adds a line "missing program NAME" to the output.
# hint:    the cause and the way out. FOUND stands for the pattern's first group that matched.

- modules: [reboot, shutdown]
  hint: &restart >-
    an image build cannot reboot, and needs no restart: each container starts afresh. Skip the task, with the
    role's own variable, `--skip-tags`, or `when: ansible_facts.virtualization_type != 'docker'`.
- match: ^missing program (reboot|shutdown|poweroff)$
  hint: *restart

- match: (/etc/(?:hosts|hostname|resolv\.conf))\b.*resource busy|resource busy.*(/etc/(?:hosts|hostname|resolv\.conf))\b
  hint: >-
    the engine mounts FOUND into each container, so it cannot be replaced and is no part of an image. Skip the
    task and use `docker run --add-host`, `--hostname` or `--dns`. To let it edit the file for the
    length of the build, give the role `environment: {ANSIBLE_UNSAFE_WRITES: "1"}`.
- modules: [hostname]
  hint: &hostname >-
    the engine gives each container its host name, so an image cannot hold one. Skip the task, and use
    `docker run --hostname`.
- match: ^missing program hostnamectl$|to change the host ?name|sethostname
  hint: *hostname

- modules: [timezone]
  match: ^missing program hwclock$
  hint: >-
    a build cannot set the host's clock, but it can set a time zone. The module wants hwclock even for that:
    install util-linux-extra and tzdata in an earlier role, as with `install_deps_apt`.
- modules: [timezone]
  match: timedatectl|hwclock|Failed to connect to
  hint: &clock >-
    a container uses the host's clock, and cannot set it. Skip the task. For a time zone, install tzdata and
    link /etc/localtime to a file in /usr/share/zoneinfo, or set TZ in the image's environment.
- match: >-
    ^missing program (hwclock|timedatectl|ntpdate|chronyc)$|^hwclock:|cannot set date|CAP_SYS_TIME
  hint: *clock
- match: (adjtimex?|settimeofday|clock_settime|step_systime).*not permitted
  hint: *clock

- match: ^missing program systemctl$
  hint: >-
    the image has no systemd, and no init system runs during a build. Skip the task, with the role's own
    variable or `--skip-tags`, or install systemd and give the role `environment: {SYSTEMD_OFFLINE: "1"}`.
- match: >-
    not been booted with systemd|Failed to connect to (system scope )?bus|Failed to get D-Bus connection|Service
    is in unknown state|during daemon-re(load|exec)
  hint: >-
    systemd does not run during an image build, so a unit can be enabled but not started or reloaded. Give the
    role `environment: {SYSTEMD_OFFLINE: "1"}`, which turns both into no-ops, and start the service from the
    image's command.
- modules: [service, sysvinit, systemd, systemd_service, service_facts]
  match: Could not find the requested service|cannot find .*(init script|binary)|Failed to find any services
  hint: >-
    no init system runs during an image build, and the service has no script in /etc/init.d. If a server would
    have it already, as it has openssh-server and cron, install that package in an earlier role. If it has only a
    systemd unit, install systemd and give the role `environment: {SYSTEMD_OFFLINE: "1"}`. Or skip the task.
- modules: [async_status]
  match: Unknown error|could not find job|\A\s*\Z
  hint: >-
    the job has not finished. A process that a role leaves running is ended with that role, so wait for a
    background job in the role that starts it, with enough `retries`.
- modules: [wait_for]
  match: Timeout when waiting for
  hint: >-
    installing a package starts no service in an image build, and what an earlier role started has ended with
    that role. Start the service in this role, or skip the task.

- modules: [sysctl]
  hint: &sysctl >-
    kernel settings belong to the host, and a build cannot change them. Use `docker run --sysctl`, or set them
    on the host. To write only the file, give the task `reload: false` and `sysctl_set: false`; or skip it.
- match: >-
    ^missing program sysctl$|sysctl: (setting key|permission denied)|/(proc/)?sys/\S+ (Read-only|Permission denied)
  hint: *sysctl
- modules: [modprobe, kernel_blacklist, selinux, seboolean]
  hint: &kernel >-
    the kernel, with its modules and security policy, belongs to the host. Skip the task, and make the change
    there.
- match: ^missing program (modprobe|insmod|setenforce|apparmor_parser|update-grub)$|^modprobe:|^update-grub:|grub-probe
  hint: *kernel
- modules: [mount, filesystem, lvg, lvol, parted]
  hint: &mount >-
    a build is not privileged, and cannot mount, swap or use a disk. Use `docker run --volume` or `--tmpfs`.
    `state: present` writes only /etc/fstab; or skip the task.
- match: >-
    \b(u?mount|swapon|swapoff|losetup): .*([Pp]ermission denied|not permitted|[Ss]uperuser|must be root|loop device)
  hint: *mount
- modules: [iptables, iptables_state, ufw, firewalld, nmcli]
  hint: &firewall >-
    the network and its firewall belong to the host, and a build cannot change them. Skip the task, and
    publish ports with `docker run --publish`.
- match: >-
    \b(ip6?tables|nft|ufw)\b.*(Permission denied|not permitted)|RTNETLINK answers: Operation not permitted
  hint: *firewall
- modules: [snap, flatpak]
  hint: &snap >-
    snap and flatpak need a daemon and mounts, which an image build does not have. Install the program from
    apt, conda-forge or its own archive.
- match: ^missing program snap$|snapd\.socket
  hint: *snap
- match: Cannot connect to the Docker daemon|Error while fetching server API version
  hint: no Docker daemon runs during an image build. Skip the task, or do its work when the container starts.
- match: "chattr: Operation not permitted|Error while setting attributes"
  hint: an image cannot hold file attributes such as immutable. Skip the task, or leave `attributes` out.

- match: ^missing program apt-key$
  hint: >-
    apt-key, which apt_key needs, is gone from Debian 13 and Ubuntu 25.04 on. Use deb822_repository with
    `signed_by`, or save the key in /etc/apt/keyrings; or take a newer version of the role, or an older base.
- modules: [apt, package]
  match: No package(?:\(s\))? matching '([^']+)'|no available installation candidate for (\S+)
  hint: >-
    the base's release has no package FOUND, even with fresh lists. Check its spelling. If the release dropped
    it, override the role's list of packages, take a newer version of the role, or use an older base.
- match: externally-managed-environment
  hint: >-
    the distribution forbids pip in its own Python. Install into a venv, with `virtualenv: /opt/venv` and
    `virtualenv_command: python3 -m venv`, or give the role `environment: {PIP_BREAK_SYSTEM_PACKAGES: "1"}`.
- modules: [pip]
  match: Unable to find any of pip|^missing program virtualenv$|ensurepip is not
  hint: >-
    the image lacks pip or virtualenv. Install python3-pip, python3-venv or python3-virtualenv in an earlier
    task or role.
- match: Failed to import the required Python library \(([^)]+)\)|install "?(jmespath)"? prior|python's (netaddr) be
  hint: >-
    the Python library FOUND is missing. A module needs it in the image: install its package (python3-...) in
    an earlier task or role. A filter or lookup needs it beside rolecast: `pip install` it there.
- modules: [locale_gen]
  match: is the package|Is the package|not available on your system
  hint: a small image has no locales. Install the package locales in an earlier task or role.
- modules: [unarchive]
  match: Unable to find required '(unzip|zstd)'|\b(xz|bzip2|zstd)\b.*(?:Cannot exec|not found)
  hint: the image may lack FOUND. Install unzip, xz-utils, bzip2 or zstd, as the archive needs, in an earlier task or role.
- modules: [synchronize]
  match: ^missing program rsync$
  hint: synchronize needs rsync both on this machine and in the image. Install it in an earlier task or role, or use `copy`.
- match: Destination directory /etc/init\.d does not exist
  hint: >-
    a small image has no /etc/init.d. Install cron, which brings it, in an earlier role, as with
    `install_deps_apt`, or make the folder there.
- match: '(?:Destination|Path)(?: directory)? (/etc/\S+) does not exist'
  hint: >-
    FOUND comes with a package that a server has and a small image does not, such as sudo, openssh-server,
    cron or logrotate. Install that package in an earlier role, as with `install_deps_apt`.
- match: ^missing program (?:sudo|visudo)$
  hint: >-
    the image has no sudo. Install it in an earlier task or role, or use `become_user`, which needs none.
- match: >-
    ^missing program (git|gpg|curl|wget|unzip|crontab|lsb_release|ssh-keygen|setfacl|getfacl|ip|ps|make|rsync|xz|pgrep)$
  hint: >-
    a server has FOUND, but a small image does not. Install its package in an earlier role, as with
    `install_deps_apt`.

- match: has no attribute '(codename|lsb|major_release)'|'(ansible_lsb)' is undefined
  hint: the facts under `lsb` need lsb-release. Install it in the base, or in a playbook that runs before this one.
- match: >-
    has no attribute '(default_ipv[46]|all_ipv[46]_addresses)'|'(ansible_(?:default_ipv[46]|all_ipv[46]_addresses))'
    is undefined
  hint: >-
    the fact FOUND needs iproute2 in the base, and would describe the machine that builds. Set the role's
    variable for the address, to 127.0.0.1 for example.
- match: "'(ansible_(?:ssh_)?(?:user|host))' is undefined"
  hint: an inventory defines FOUND, and a build has none. Set it under `vars` in the spec.
- match: Conditionals must have a boolean result|Conditional expressions must be strings
  hint: >-
    the role was written for Ansible before 2.19. Take a newer version of it, or set
    `allow_broken_conditionals = true` under [defaults] in an ansible.cfg beside the spec.
- modules: [command, shell]
  match: "Unsupported parameters for .* module: warn"
  hint: the role was written for Ansible before 2.14, which removed `warn`. Take a newer version of it.
- modules: [include_vars, include_tasks]
  match: No file was found when using|Could not find or access '[^']*(?:Debian|Ubuntu|RedHat|debian|ubuntu)
  hint: >-
    the role seems to have no file for the base's distribution or release. Take a newer version of the role,
    or a base that it lists in meta/main.yml.
