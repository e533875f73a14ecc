# Failures of package managers. The advice must fit a role's task as well as a Dockerfile or a terminal.

# apt and dpkg
- id: apt-package-renamed
  match: &apt_no_package
    - 'Unable to locate package (?P<name>[\w.+-]+)'
    - "Package '?(?P<name>[\\w.+:-]+)'? has no installation candidate"
    - "No package matching '(?P<name>[^']+)' is available"
    - 'No candidate version available for (?P<name>[\w.+-]+)'
  lookup: {name: apt-packages}
  hides: [apt-package-not-found]
  cause: apt finds no package {name}. Its package lists are empty, or this release of the base image lacks it; {history}.
  fix: 'Run `apt-get update` in the same step (update_cache in a role). If it still fails: {advice}.'

- id: apt-package-not-found
  match: *apt_no_package
  general: true
  cause: >-
    apt finds no package {name}. Its package lists are empty or out of date, or this release and its repositories have no
    package of that name.
  fix: >-
    Run `apt-get update` in the same step (update_cache in a role). If it still fails, look up the name for this release
    with `apt-cache search`, or add the repository or component that has it.

- id: apt-version-not-found
  match:
    - "Version '(?P<version>[^']+)' for '(?P<name>[^']+)' was not found"
    - 'no available installation candidate for (?P<name>[\w.+-]+)=(?P<version>[\w.+:~*-]+)'
  cause: The repositories of this release do not have version {version} of {name}. They drop a version when an update replaces it.
  fix: Pin a version that `apt-cache madison {name}` lists after `apt-get update`, drop the pin, or install from a snapshot.

- id: apt-key-missing
  match:
    - 'NO_PUBKEY (?P<key>[0-9A-F]+)'
    - 'Missing key (?P<key>[0-9A-F]+), which is needed to verify'
  warning: true
  lines: 40
  # Old releases of apt go on using such a repository, so the error must be about the signature.
  near: &apt_failed 'is not signed|[Uu]nauthenticated|without --force-yes|Failed to update apt cache|\bErr:\d|\b(?:E|Error): ?(?:GPG|Failed|Some index)'
  hides: &apt_consequences [apt-package-not-found, apt-package-renamed, apt-not-signed, apt-update-failed]
  cause: A repository is signed with the key {key}, which apt does not have. Its owner rotated the signing key, or it was never installed.
  fix: >-
    Fetch the owner's current key or keyring package (cuda-keyring for NVIDIA) into /etc/apt/keyrings and name it in the
    source's signed-by. Or use a newer base image, or remove the source if you do not need it.

- id: apt-key-expired
  match: ['(?:EXP|REV)KEYSIG (?P<key>[0-9A-F]+)', 'KEYEXPIRED (?P<key>\d+)']
  warning: true
  lines: 40
  near: *apt_failed
  hides: *apt_consequences
  cause: The signing key of a repository has expired or was revoked.
  fix: Fetch the owner's current key into the keyring that the source's signed-by names, or use a newer base image.

- id: apt-key-weak
  match: ['SHA1 is not considered secure', 'untrusted public key algorithm']
  warning: true
  near: *apt_failed
  hides: *apt_consequences
  cause: A repository's signing key uses SHA-1 or another algorithm that this release of apt rejects.
  fix: Fetch the owner's new signing key, or use the repository meant for this release, or an older base image.

- id: apt-invalid-signature
  match: At least one invalid signature was encountered
  warning: true
  near: *apt_failed
  hides: *apt_consequences
  cause: >-
    apt cannot verify signatures. If every repository fails, the engine's disk is full, or its libseccomp is too old for
    this base image.
  fix: Free disk space on the engine (`docker system df`), or update Docker and libseccomp on the host.

- id: apt-proxy-answer
  match:
    - Clearsigned file isn't valid
    - Hash Sum mismatch
    - File has unexpected size
    - 'signatures were invalid: BADSIG'
  hides: *apt_consequences
  cause: What apt downloaded is not what the index describes. The mirror is in the middle of a sync, or a proxy or cache changed it.
  fix: Delete /var/lib/apt/lists/* and try again later, or use another mirror, or bypass the proxy.

- id: apt-not-signed
  match:
    - The repository '(?P<source>[^']+)' is (?:not|no longer) signed
    - (?P<source>unauthenticated packages) and -y was used without
  cause: apt cannot verify the repository {source}.
  fix: Install its current signing key and name the keyring in the source's signed-by; check that the address is right.

- id: apt-release-archived
  match:
    - "The repository '[^']*(?P<suite>jessie|stretch|buster|bullseye)[^']*' (?:does not have|no longer has) a Release file"
    - 'Failed to fetch \S+/dists/(?P<suite>wheezy|jessie|stretch|buster)\S+ +(?:404|Unable to find expected)'
  warning: true
  hides: [apt-package-not-found, apt-package-renamed, apt-update-failed, apt-no-release-file, apt-stale-lists]
  cause: The mirrors no longer have this suite of Debian {suite}; a release moves to Debian's archive at its end of life.
  fix: Use a base image of a supported release, or point the sources at Debian's archive.

- id: apt-no-release-file
  match:
    - "The repository '(?P<source>[^']+)' (?:does not have|no longer has) a Release file"
    - 'Failed to fetch (?P<source>\S+/dists/\S+)(?<!\.deb) +404'
    - Unable to find expected entry '(?P<source>[^']+)' in Release file
  unless: &unreachable 'Could not (?:resolve|connect)|Temporary failure resolving|Certificate verification failed'
  hides: [apt-package-not-found, apt-update-failed]
  cause: The repository {source} has nothing for this release or architecture, or the release has reached its end of life and was archived.
  fix: Correct the source's address and suite, remove it, or use a base image of a release that it supports.

- id: apt-stale-lists
  match: ['Failed to fetch \S+\.deb +404', 'Failed to fetch file:\S+\.deb +File not found']
  cause: apt's package lists name a file that the mirror does not have. Usually the lists are out of date.
  fix: >-
    Run `apt-get update` in the same step as the install (update_cache in a role). If you do, the mirror is in the middle
    of a sync, so try again later, or the release has reached its end of life and needs a newer base image.

- id: apt-clock
  match: 'Release file for \S+ is (?P<state>not valid yet|expired)'
  hides: *apt_consequences
  cause: A repository's Release file is {state}. The host's clock is wrong, or the repository is an old snapshot or archive.
  fix: Correct the clock of the host or of the engine's virtual machine. For a snapshot, set Acquire::Check-Valid-Until=false.

- id: apt-release-changed
  match: "E: ?Repository '[^']+' changed its '(?P<field>\\w+)' value"
  cause: A repository changed its {field} since the image's package lists were made, as when stable becomes oldstable.
  fix: Run `apt-get update --allow-releaseinfo-change`, or use a newer base image.

- id: apt-bad-source
  match:
    - Conflicting values set for option Signed-By
    - 'Malformed (?:entry|line|stanza) \d+ in'
    - "Type '[^']*' is not known on line"
  cause: A file in /etc/apt/sources.list.d is malformed, or lists a repository twice with different keys.
  fix: Correct or remove the entry that the line names, so that each repository is listed once.

- id: apt-key-removed
  match: ['apt-key: (?:command )?not found', 'Failed to find required executable .{1,2}apt-key']
  cause: Debian 13 and Ubuntu 25.04 removed apt-key.
  fix: Save the key in /etc/apt/keyrings and name it in the source's signed-by (deb822_repository in a role).

- id: apt-needs-gnupg
  match: gnupg, gnupg2 and gnupg1 do not seem to be installed
  cause: Adding a key this way needs gnupg, which the base image lacks.
  fix: Install gnupg first, or save the key in /etc/apt/keyrings and name it in the source's signed-by.

- id: apt-unmet-dependencies
  match:
    - The following packages have unmet dependencies
    - you have held broken packages
    - '(?:E|Error): Unmet dependencies'
    - '(?:E|Error): Unable to satisfy dependencies'
    - dependency problems prevent configuration of
    - 'Depends: \S+ .*but (?:it is not (?:going to be installed|installable)|\S+ is to be installed)'
  cause: >-
    apt cannot satisfy the packages' dependencies. A version is pinned or held, or a repository or .deb file is meant for
    another release.
  fix: >-
    Use only repositories for this release, pin dependent packages to matching versions, and install a .deb file with
    `apt-get install ./FILE`.

- id: apt-held-package
  match: ['Held packages were changed and -y was used', 'Packages were downgraded and -y was used']
  cause: The install would downgrade a package or change one that the base image holds, as NVIDIA's images hold cuDNN and NCCL.
  fix: Pin the installed version, or pass --allow-change-held-packages or --allow-downgrades.

- id: apt-needs-root
  match:
    - 'Could not open lock file \S+ - open \(13'
    - 'List directory /var/lib/apt/lists/partial is missing\. - Acquire \(13'
    - This command has to be run (?:with superuser privileges|under the root user)
    - requested operation requires superuser privilege
    - 'sudo: (?:a terminal is required|no tty present)'
    - 'are you root\?'
  cause: The package manager needs root, and the step runs as another user.
  fix: 'Run it as root: `become: true` in a role, USER root in a Dockerfile.'

- id: apt-locked
  match: ['Could not get lock /var/', 'dpkg was interrupted, you must manually run']
  cause: Another apt or dpkg is running, or one was interrupted.
  fix: Wait for it (lock_timeout in a role), do not share apt's folders between parallel builds, and run `dpkg --configure -a`.

- id: apt-asks-question
  match:
    - 'Do you want to continue\? \[Y/n\] Abort'
    - end of file on stdin at conffile prompt
    - Please select the geographic area in which you live
    - 'Country of origin for the keyboard:'
  cause: apt or dpkg asked a question, and a build has nobody to answer it.
  fix: Pass -y and `-o Dpkg::Options::=--force-confold`, with DEBIAN_FRONTEND=noninteractive.

- id: dpkg-file-conflict
  match: "trying to overwrite (?:shared )?'(?P<file>[^']+)', which is"
  hides: [dpkg-script-failed, apt-unmet-dependencies]
  cause: Two packages contain {file}, usually because they come from different repositories or are two versions of one tool.
  fix: Install only one of them, or remove the older one first.

- id: dpkg-no-man-folder
  match: "error creating symbolic link '/usr/share/man/"
  hides: [dpkg-script-failed, apt-unmet-dependencies]
  cause: The slim base image has no /usr/share/man/man1, and a package's script needs it.
  fix: Create it first with `mkdir -p /usr/share/man/man1`.

- id: dpkg-mounted-file
  match: 'unable to make backup link of .*Invalid cross-device link'
  cause: dpkg cannot replace a file that is mounted into the container, as the NVIDIA runtime mounts the driver's.
  fix: Do not install the driver in the image; install cuda-toolkit rather than cuda, and build without the NVIDIA runtime.

- id: dpkg-zstd
  match: "uses unknown compression for member '?\\w+\\.tar\\.zst"
  cause: The package is compressed with zstd, as those for Ubuntu 21.10 and later are, and this dpkg is too old for that.
  fix: Install the package built for this release, or use a newer base image.

- id: dpkg-script-failed
  match:
    - '(?P<name>[\w.+:-]+) package (?:post|pre)-installation script subprocess returned error'
  general: true
  hides: [apt-unmet-dependencies]
  cause: The installation script of {name} failed. In an image, such a script often needs systemd, a device or the kernel's headers.
  fix: Read the script's output above that line. Leave out packages for services and drivers, and pass --no-install-recommends.

- id: apt-update-failed
  match: Failed to update apt cache
  general: true
  cause: '`apt-get update` failed: a repository cannot be reached, has nothing for this release, or has a key that apt lacks.'
  fix: Run `apt-get update` in the image to see which repository it is, and correct or remove that source.

- id: wrong-package-manager
  match:
    - '\b(?P<tool>apt-get|apt|yum|dnf|apk|microdnf): (?:command )?not found'
    - Could not detect which major revision of (?P<tool>dnf|yum) is in use
  cause: The base image has no {tool}; it belongs to another family of distributions.
  fix: Use the base's own package manager (the module `package` in a role), or another base image.

# dnf, yum, apk
- id: dnf-release-archived
  match:
    - 'Could not resolve host: mirrorlist\.centos\.org'
    - 'Cannot prepare internal mirrorlist: No URLs in mirrorlist'
    - 'Cannot find a valid baseurl for repo: (?:base|extras|updates|centos-sclo)'
    - 'mirror\.centos\.org/\S+ .*404'
    - 'YumRepo Error: All mirror URLs are not using'
    - 'Could not retrieve mirrorlist \S*mirrorlist\.centos\.org'
  specific: true
  hides: [dnf-metadata, network-no-dns, mirror-fails]
  cause: CentOS 6, 7, 8 and Stream 8 have reached their end of life, and their mirrors are gone.
  fix: Use a supported base image, such as AlmaLinux or Rocky Linux, or point the .repo files' baseurl at CentOS's vault.

- id: dnf-package-not-found
  match:
    - 'No match for argument: (?P<name>(?![./])[^\s"'']+)'
    - 'Unable to find a match: (?P<name>(?![./])[^\s"'']+)'
    - 'No package (?P<name>[\w.+*-]+) available'
    - No package matches '(?P<name>[^']+)'
    - Module or Group '(?P<name>[^']+)' (?:is not available|does not exist)
    - 'missing groups or modules: (?P<name>\S+)'
  cause: No enabled repository of this release has {name}.
  fix: >-
    Check the name (RPM's development packages end in -devel), and enable the repository that has it, often EPEL
    (epel-release), or CRB, which release 8 calls PowerTools.

- id: dnf-unknown-repository
  match: ["Unknown repo: '(?P<name>[^']+)'", 'No matching repo to modify: (?P<name>[\w-]+)']
  cause: This release has no repository named {name}. Release 8 has powertools, and later ones crb.
  fix: Use a name that `dnf repolist --all` shows.

- id: dnf-no-plugin
  match: ['No such command: (?P<name>config-manager|builddep|copr|versionlock)', 'Unknown argument .{1,2}?(?P<name>--add-repo|--set-enabled|config-manager)']
  cause: This dnf does not know {name}. Its plugin is not installed, or it is dnf 5, whose syntax differs.
  fix: Install dnf-plugins-core. With dnf 5, use `config-manager addrepo --from-repofile=` or `setopt`.

- id: dnf-missing-dependency
  match: 'nothing provides (?P<name>\S+) = (?P<version>\S+) needed by'
  cause: >-
    A package needs exactly {name} {version}, which no enabled repository has. The repositories or mirrors are out of step,
    or the package is for another release.
  fix: Pass --nobest to take an older version, or run `dnf clean all` and try again later. Check that every repository is for this release.

- id: dnf-missing-dependency
  match:
    - 'nothing provides (?P<name>\S+).* needed by'
    - 'requires (?P<name>\S+).*, but none of the providers can be installed'
    - '^\s*(?P<name>\S+).* is needed by \S+\.(?:x86_64|noarch|aarch64)'
  cause: No enabled repository has {name}, which a package needs. A repository is disabled, or the package is for another release or platform.
  fix: Enable the repository that has it (with dnf, often CRB, PowerTools or EPEL), or choose a version built for this release. If the repositories are only out of step, pass --nobest.

- id: dnf-conflict
  match:
    - 'package \S+ (?:from \S+ )?conflicts with \S+ provided by'
    - 'cannot install both \S+'
    - conflicts with file from package
    - filtered out by modular filtering
    - would result in removing the following protected packages
    - Protected multilib versions
  hides: [dnf-missing-dependency]
  cause: The requested package conflicts with an installed one, such as curl-minimal or coreutils-single, or with an enabled module.
  fix: Pass --allowerasing (allowerasing in a role), leave the package out, or reset the module.

- id: dnf-key
  match:
    - GPG check FAILED
    - 'Public key for \S+ is not installed'
    - Failed to validate GPG signature for
    - repomd\.xml GPG signature verification error
    - are already installed but they are not correct for this package
    - Gpg Keys not imported, cannot verify
    - Couldn't open file /etc/pki/rpm-gpg/
    - GPG key retrieval failed
  hides: [dnf-metadata]
  cause: A package or repository is signed with a key that rpm does not have. Its owner rotated the signing key, or it was never imported.
  fix: Import the owner's current key (`rpm --import`, rpm_key in a role), or first update the release package that carries the keys.

- id: dnf-metadata
  match:
    - "Failed to (?:download metadata|synchronize cache) for repo '(?P<name>[^']+)'"
    - 'Cannot find a valid baseurl for repo: (?P<name>\S+)'
    - 'Cannot retrieve (?:metalink|repository metadata).* for repository: (?P<name>[\w-]+)'
    - cannot update repo '(?P<name>[^']+)'
    - 'failure: repodata/repomd\.xml from (?P<name>[\w.-]+)'
    - 'One of the configured repositories failed \((?P<name>[^)]+)'
    - Errors during downloading metadata for repository '(?P<name>[^']+)'
  general: true
  cause: dnf cannot read the repository {name}. It is unreachable, has nothing for this release, or the release has reached its end of life.
  fix: Check its baseurl and the proxy, disable it, or use a base image of a supported release.

- id: apk-package-not-found
  match:
    - '(?P<name>[\w.+-]+) \(no such package\):'
    - '(?P<name>[\w.+-]+) \(missing\):'
  cause: This release of Alpine has no package {name}.
  fix: Look up its name for this release with `apk search`, or enable the community repository.

# pip, uv and conda
- id: pip-python-version
  match:
    - "requires a different Python: [\\d.]+ not in '(?P<wanted>[^']+)'"
    - "requires Python '(?P<wanted>[^']+)' but the running Python is"
    - 'the current Python version \([\d.]+\) does not satisfy Python(?P<wanted>[<>=][\d.<>=,]*\d)'
    - 'Cannot install on Python version [\d.]+; only versions (?P<wanted>\S+) are supported'
    - 'Python (?:version )?(?P<wanted>>= ?[\d.]*\d) (?:is )?required'
    - 'requires Python (?P<wanted>[<>]=? ?[\d.]*\d)(?:,|$| )(?!.*Ignored)'
    - 'project''s (?:supported Python range|Python requirement):? .(?P<wanted>[<>=^][\d.<>=, ]*\d)'
  hides: [pip-no-distribution]
  cause: The package needs Python {wanted}, and this Python is another version.
  fix: Use such a Python, or a release of the package that supports this one.

- id: pip-no-distribution
  match:
    - 'No matching distribution found for (?P<name>[^\s"'']+)'
    - 'Could not find a version that satisfies the requirement (?P<name>[^\s"'']+)'
    - 'Because (?:there is no version of )?(?P<name>\S+) (?:was not found in the package registry|has no wheels with a matching)'
    - 'Because there is no version of (?P<name>\S+)'
    - "Distribution .(?P<name>[\\w.=+-]+).*doesn't have a source distribution or wheel for the current platform"
    - 'Unable to find installation candidates for (?P<name>\S+)'
  general: true
  cause: >-
    The index has no release of {name} for this Python version and platform (architecture, glibc or musl), or has no such
    name or version at all.
  fix: >-
    Check the name, choose a version that supports this Python or a Python that has wheels, and upgrade pip. A build such
    as +cu121 needs its own index (--extra-index-url).

- id: pip-conflict
  match:
    - ResolutionImpossible
    - because these package versions have conflicting dependencies
    - resolution-too-deep
    - ResolutionTooDeep
    - version solving failed
    - your (?:project's )?requirements are unsatisfiable
  cause: The requirements conflict, so that no set of versions satisfies all of them.
  fix: Loosen or align the pins that pip lists under "The conflict is caused by", or use separate virtual environments.

- id: pip-hash-mismatch
  match: ['DO NOT MATCH THE HASHES', 'Hashes are required in --require-hashes mode', 'In --require-hashes mode, all requirements must']
  cause: A download has no hash in the requirements or another one. It was cut short, is a wheel for another platform, or was changed.
  fix: Try again with --no-cache-dir. If it persists, find out why the file differs, and regenerate the hashes for this platform.

- id: pip-system-package
  match:
    - 'Cannot uninstall ''?(?P<name>[\w.-]+)'
  near: RECORD file|distutils installed project|uninstall-no-record-file|uninstall-distutils
  cause: pip cannot replace {name}, because the distribution's package manager installed it.
  fix: Install into a virtual environment (virtualenv in a role), or pass --ignore-installed.

- id: pip-not-writable
  match:
    - 'Could not install packages due to an \w+Error: \[Errno (?:13|30)\]'
    - 'error: could not create ''/usr/\S+'': Permission denied'
    - Can not perform a '--user' install
    - can't create or remove files in install directory
  cause: This user may not write to the folder that pip installs into.
  fix: Install as the folder's owner, or into a virtual environment that this user owns, with HOME set to a writable folder.

- id: pip-too-old
  match:
    - 'no such option: --(?:break-system-packages|root-user-action|config-settings|group)'
    - "No module named '?(?:setuptools_rust|skbuild)"
    - editable mode currently requires a setup(?:\.py|tools)[ -]based build
    - "missing the 'build_editable' hook"
    - Couldn't find a setup script in /tmp/easy_install
    - 'Double requirement given: '
    - 'pytoml\.core\.TomlError'
    - 'File .{1,2}setup\.py.{1,2}(?: or .{1,2}setup\.cfg.{1,2})? not found\. Directory cannot be installed in editable mode'
    - option --single-version-externally-managed not recognized
    - invalid command 'egg_info'
  cause: pip or setuptools is probably too old for this package or option, so that it ignores newer wheels and pyproject.toml.
  fix: Run `python -m pip install --upgrade pip setuptools wheel` first. On Python 2, pip ends at 20.3, so use Python 3.

- id: pip-invalid-metadata
  match: Please use pip<24\.1 if you need to use this version
  warning: true
  near: 'ERROR|error: '
  hides: [pip-no-distribution]
  cause: This release of the package has invalid metadata, which pip 24.1 and later reject.
  fix: Install a newer release of the package, or use pip<24.1.

- id: pip-deprecated-name
  match: "The '(?P<name>[\\w-]+)' PyPI package is deprecated, use '(?P<real>[\\w-]+)'"
  cause: The name {name} is a placeholder that refuses to install.
  fix: Install {real} instead.

- id: pip-wrong-name
  match: ['You tried to install .pytorch.', 'This package is hosted on NVIDIA Python Package Index', 'is only a placeholder project on PyPI']
  cause: The package of that name on the default index is only a placeholder.
  fix: Install the real package (torch for PyTorch), from its vendor's index if the message names one.

- id: ansible-needs-python-package
  match:
    - 'Failed to import the required Python library \((?P<name>[^)]+)\)'
    - 'Unable to find any of (?P<name>pip)\d? to use'
    - 'Failed to find required executable .{1,2}?(?P<name>virtualenv)'
    - '(?P<name>python3?-apt) must be installed'
  cause: This Ansible module needs {name} for the target's Python, and it is not installed.
  fix: Install it in an earlier task, with the distribution's package (python3-pip, python3-packaging and the like).

- id: conda-package-not-found
  match: ['PackagesNotFoundError', 'ResolvePackageNotFound', 'does not exist \(perhaps a typo or a missing channel\)']
  hides: [conda-conflict]
  cause: The channels in use do not have a requested package or build for this platform.
  fix: Add its channel (often conda-forge), and remove build strings and packages of another platform from the environment file.

- id: conda-conflict
  match: ['UnsatisfiableError', 'Could not solve for environment specs', 'Encountered problems while solving']
  cause: The requested versions conflict with each other, with the pinned Python, or with the system's glibc or CUDA.
  fix: Loosen the pins, and create a new environment from one channel. Without a GPU, set CONDA_OVERRIDE_CUDA for CUDA builds.

- id: conda-terms
  match: CondaToSNonInteractiveError
  cause: Anaconda's default channels require that their terms of service are accepted, and a build cannot be asked.
  fix: Use conda-forge alone (--override-channels), or run `conda tos accept` if you agree to the terms.

- id: conda-not-activated
  match: ["Run 'conda init' before 'conda activate'", "shell has not been properly configured to use 'conda activate'"]
  cause: '`conda activate` works only in a shell that has loaded conda''s profile, and a build''s shell has not.'
  fix: Use `conda run -n NAME`, put the environment's bin/ on PATH, or source etc/profile.d/conda.sh first.

- id: apt-no-https
  match: The method driver /usr/lib/apt/methods/https could not be found
  cause: This old apt cannot use HTTPS repositories by itself.
  fix: Run `apt-get install apt-transport-https ca-certificates` before adding the repository.

- id: apt-no-source-repositories
  match: You must put some '(?:deb-src|source)' URIs in your sources
  cause: '`apt-get build-dep` and `apt-get source` need deb-src entries, and the image has none.'
  fix: Add deb-src to the Types of the files in /etc/apt/sources.list.d (or a deb-src line), and run `apt-get update`.

- id: signing-key-not-fetched
  match:
    - 'gpg: no valid OpenPGP data found'
    - 'gpg: keyserver receive failed'
    - 'gpg: (?:failed to start the dirmngr|connecting dirmngr)'
    - retrieving gpg key timed out
  general: true
  cause: >-
    The signing key could not be fetched. Its address or keyserver is gone or blocked, or curl, ca-certificates or
    dirmngr is missing.
  fix: >-
    Download the key over HTTPS from its owner's current address (`curl -fsSL`) into /etc/apt/keyrings, and check the
    proxy.

- id: gpg-needs-terminal
  match: "gpg: cannot open '/dev/tty'"
  cause: gpg wants a terminal, usually to ask before it overwrites a file, and a build has none.
  fix: Pass --batch --yes --no-tty to gpg.

- id: mirror-fails
  match:
    - '(?:E|Error): Failed to fetch (?P<address>\S+) +(?:40[13]|429|5\d\d|Connection (?:failed|timed out|reset)|Undetermined Error|Error reading from server|Bad header)'
    - '(?P<address>\S+): \[Errno 256\] No more mirrors to try'
    - '(?P<address>\S+): Cannot download, all mirrors were already tried'
    - 'ERROR: (?P<address>http\S+): (?:temporary error|network error|Permission denied)'
    - 'HTTP error (?:40[134]|429|5\d\d) while getting (?P<address>\S+)'
    - 'HTTP (?:40[134]|429|5\d\d) [A-Z ]+ for (?:url|channel \S+) <(?P<address>[^>]+)>'
    - '(?P<address>\S+): \[Errno 1[24]\] (?:HTTPS? Error (?:40[13]|429|5\d\d)|Timeout on)'
    - 'Status code: (?:429|5\d\d) for (?P<address>\S+)'
  general: true
  cause: The mirror or a proxy refused or broke off a download. {address}
  fix: Refresh the package lists and try again, use another mirror, and check the address, proxy and credentials.

- id: kernel-module-build
  match:
    - Bad return status for module build on kernel
    - '[Kk]ernel headers for kernel \S+ cannot be found'
    - 'Unable to locate package linux-headers-\d'
    - '/lib/modules/\S+/build''?(?:: No such file|\.  Stop)'
  hides: [dpkg-script-failed, apt-package-not-found]
  specific: true
  cause: >-
    The package builds a kernel module, and the headers of the running kernel are missing or do not fit it. A container
    runs on the host's kernel.
  fix: >-
    Install drivers on the host, with a version that supports its kernel. In an image, install cuda-toolkit rather than
    cuda.

- id: dnf-asks-question
  match:
    - 'Is this ok \[y/(?:d/)?N\]: (?:Operation aborted|Exiting on user|Error: Operation aborted)'
    - '^\s*(?:Error: )?Operation aborted\.$'
  cause: dnf asked for confirmation, and a build has nobody to answer it.
  fix: Pass -y.

- id: dnf-no-subscription
  match: There are no enabled repos
  cause: The image has no enabled repository. RHEL's own need a subscription on the host.
  fix: Use a UBI, AlmaLinux or Rocky Linux base image, or build on a registered host.

- id: rpm-weak-digest
  match:
    - 'does not verify: no digest'
    - Hash algorithm SHA1 not available
    - 'rpmlib\(PayloadIsZstd\)'
  hides: [dnf-key]
  specific: true
  cause: >-
    The package's digest, signature or compression does not fit this release's rpm. RHEL 9 and FIPS mode reject SHA-1
    and MD5.
  fix: >-
    Install a build of the package for this release, or the owner's newer signing key. `update-crypto-policies --set
    DEFAULT:SHA1` allows SHA-1.

- id: rpm-database
  match:
    - Rpmdb checksum is invalid
    - rpmdb open failed
    - DB_RUNRECOVERY
    - 'rpmdbNextIterator: skipping'
  hides: [dnf-key]
  cause: rpm's database is damaged, as happens to old releases on an overlay file system.
  fix: Run `rpm --rebuilddb` (or `touch /var/lib/rpm/*`) in the same step, or install yum-plugin-ovl.

- id: rpm-cannot-unpack
  match: 'unpacking of archive failed.*cpio: (?:cap_set_file|chown|chmod|lsetfilecon|utime|rename)'
  cause: >-
    rpm cannot set a file's owner or capabilities here. The engine is rootless, or its storage driver lacks that, or the
    path is mounted.
  fix: Build with overlay2 and a full range of subordinate ids, or leave the package out (--exclude=filesystem).

- id: apk-version-not-found
  match: 'breaks: world\[(?P<name>[^\]]+)\]'
  cause: This release of Alpine no longer has {name}; its repositories keep only the newest version.
  fix: Drop the pin, or pin the version that `apk policy` lists.

- id: pip-damaged-download
  match:
    - 'ERROR: Wheel ''[^'']+'' located at \S+ is invalid'
    - InvalidArchiveError|CondaVerificationError|ChecksumMismatchError
    - 'Connection broken: IncompleteRead'
    - 'error: incomplete-download'
    - Downloaded bytes did not match Content-Length
    - md5sum mismatch of tar archive
  cause: A downloaded package is damaged or was cut short.
  fix: Clear the cache (`pip cache purge`, `conda clean --all`), check the free disk space, and try again.

- id: pip-metadata-mismatch
  match: 'has inconsistent (?:name|Name|version):|has different (?:name|version) in metadata'
  near: ERROR
  hides: [pip-no-distribution]
  warning: true
  cause: >-
    The package's build reports another name or version than its file has, usually because pip or setuptools is too old.
  fix: Run `python -m pip install --upgrade pip setuptools wheel` first, or choose another release.

- id: conda-not-writable
  match:
    - NotWritableError|NoWritable(?:Pkgs|Envs)DirError
    - "Could not open lockfile '"
  cause: This user may not write to the conda installation.
  fix: Run it as the installation's owner, or create an environment in a folder of this user (`conda create -p`).

- id: conda-damaged
  match:
    - 'Error while loading conda entry point: conda-libmamba-solver'
    - 'non-default solver backend \(libmamba\) but it was not recognized'
  hides: [library-not-found, library-mismatch]
  warning: true
  cause: conda's solver does not load, because its base environment mixes packages of several channels.
  fix: >-
    Reinstall libarchive, libmamba and conda-libmamba-solver from one channel with --solver=classic, or install
    Miniforge afresh.

- id: dnf-missing-dependency
  match: 'Error: Package: (?P<user>\S+)'
  then: 'Requires: (?P<name>\S+)'
  cause: >-
    No enabled repository has {name}, which {user} needs. A repository is disabled, or the package is for another
    release.
  fix: Enable the repository that has it, often EPEL, or choose a version built for this release.

- id: dpkg-script-failed
  match: 'error processing (?:package )?(?P<name>\S+) \(--configure\):'
  then: '\A\s+subprocess installed post-installation script'
  hides: [apt-unmet-dependencies]
  general: true
  cause: >-
    The installation script of {name} failed. In an image, such a script often needs systemd, a device or the kernel's
    headers.
  fix: >-
    Read the script's output above that line. Leave out packages for services and drivers, and pass
    --no-install-recommends.

- id: dnf-module
  match:
    - 'package \S+\.module[_+]\S+ is (?:excluded|filtered out)'
    - No available modular metadata for modular package
    - matches were filtered out by modular filtering
    - Modular dependency problem
    - It is not possible to switch enabled streams
  specific: true
  cause: The package belongs to a module stream that is not enabled, or an enabled module hides it.
  fix: >-
    Run `dnf module reset NAME`, then enable the stream that you want or disable the module. For a third-party
    repository, set module_hotfixes=1.

- id: dnf-unresolvable
  match:
    - 'Problem(?: \d+)?: (?:cannot install the best|conflicting requests|problem with installed package)'
    - Depsolve Error
  fallback: true
  cause: >-
    dnf cannot satisfy the packages' dependencies. A repository is disabled, out of step with the others, or meant for
    another release.
  fix: Use only repositories for this release and architecture, and try --nobest or --allowerasing.

- id: apt-no-such-release
  match:
    - The value '(?P<suite>[^']*)' is invalid for APT::Default-Release
    - "(?:E|Error): Release '(?P<suite>[^']*)' for '[^']*' was not found"
  cause: apt has no source for the release {suite}.
  fix: Add a source for it and run `apt-get update`, or name the release of this base image.

- id: package-file-damaged
  match:
    - is not a [Dd]ebian format archive
    - '(?:E|Error): Could not read meta data from'
    - '(?:E|Error): Invalid archive signature'
    - '(?:E|Error): Unsupported file \S+ given on commandline'
    - 'not an rpm package \(or package manifest\)'
    - 'Can not load RPM file: '
    - 'gzip: stdin: not in gzip format'
    - End-of-central-directory signature not found
    - 'tar: Unexpected EOF in archive'
    - 'tar: This does not look like a tar archive'
    - 'xz: \(stdin\): File format not recognized'
    - 'bzip2: \(stdin\) is not a bzip2 file'
  cause: >-
    The package or archive is missing or damaged. Often its download failed and an error page was saved in its place.
  fix: >-
    Check the file's path and the address that it comes from, and download with `curl -fL`, which fails on errors and
    follows redirects.

- id: pip-wheel-renamed
  match:
    - Invalid wheel filename
    - is not a valid wheel filename
  cause: >-
    pip reads a wheel's version and tags from its file name, and this name lacks them. The file was renamed, or a *
    matched nothing.
  fix: Keep the wheel's original name, and check that the file exists.

- id: overlay-rename
  match: 'dpkg: error.*(?:status-old|unable to (?:install new version|move aside)).*Invalid cross-device link'
  cause: >-
    dpkg cannot rename or link a file on this overlay file system, a known fault of some kernels' metacopy and
    redirect_dir settings.
  fix: Update the host's kernel and engine, or load the overlay module with metacopy=N.

- id: service-does-not-start
  match: 'invoke-rc\.d: initscript (?P<name>\S+), action .{1,2}(?:re)?start.{1,2} failed'
  hides: [dpkg-script-failed]
  cause: A package's script starts the service {name}, which fails here.
  fix: >-
    Read the service's own log. In an image, stop services from starting with a /usr/sbin/policy-rc.d that exits with
    101.

- id: pip-freeze-of-conda
  match: "No such file or directory: '(?:/home/conda/feedstock_root|/tmp/build/80754af9|/croot|/opt/conda/conda-bld|/opt/concourse)/"
  cause: >-
    The requirements were frozen in a conda environment, and name folders of the machine that built conda's packages.
  fix: Write them again with `pip list --format=freeze`.

- id: pip-needs-virtual-environment
  match:
    - Could not find an activated virtualenv
    - No virtual environment found
  cause: pip or uv is set to install only into a virtual environment, and none is active.
  fix: Make one and set VIRTUAL_ENV and PATH to it, or pass --system to uv.

- id: ppa-needs-ubuntu
  match:
    - could not find a distribution template for
    - "ERROR: ppa '[^']+' not found"
    - 'Cannot add PPA: '
  cause: >-
    add-apt-repository cannot add this source. PPAs exist only for Ubuntu, and the PPA may be gone or out of reach
    behind a proxy.
  fix: Use an Ubuntu base image and check the name and proxy, or write the source and its key into /etc/apt yourself.

- id: rpm-script-failed
  match: 'Error in (?:PRE|POST)\w+ scriptlet in rpm package (?P<name>\S+)'
  near: 'Transaction failed|Failed:'
  general: true
  cause: >-
    The installation script of {name} failed. In an image, such a script often needs systemd, a device or a missing
    program.
  fix: Read the script's output above that line, and install what it lacks or leave the package out.

- id: yum-needs-python-2
  match: 'except (?:KeyboardInterrupt|OSError), e:'
  near: /usr/bin/yum|urlgrabber
  cause: yum needs Python 2, and /usr/bin/python now points to Python 3.
  fix: Restore /usr/bin/python, and put the other Python first on PATH instead.

- id: pip-given-conda-list
  match: 'Invalid requirement: ''[\w.-]+=[\w.]+=\w+'
  cause: The requirements file was written by `conda list --export`, which pip cannot read.
  fix: Install it with `conda create --file`, or write it with `pip list --format=freeze`.

- id: conda-damaged
  match: 'No module named ''(?P<module>conda(?:_package_handling|_package_streaming|\.cli)?|libmambapy|pycosat|ruamel[\w.]*)'''
  near: /bin/conda|site-packages/conda/
  cause: >-
    conda's base environment is damaged and lacks {module}, usually after an interrupted update or a change of its
    Python.
  fix: Install conda afresh, and keep projects out of its base environment.

- id: commands-run-together
  match:
    - 'Unable to locate package (?P<word>install|apt-get|apt|RUN|update|clean|rm)$'
    - 'Unable to find a match: (?P<word>install|RUN|update|clean|rm)\b(?!-)'
    - 'No match for argument: (?P<word>install|RUN|update|clean|rm)$'
    - 'No matching distribution found for (?P<word>install|RUN)$'
    - 'satisfies the requirement (?P<word>install|RUN) '
    - The (?P<word>update) command takes no arguments
  specific: true
  cause: The package manager took a word of another command as an argument ({word}), so two commands have run together.
  fix: Put && between the commands, and check the backslashes at the ends of the lines.

- id: apt-lists-damaged
  match:
    - Problem with MergeList
    - 'Encountered a section with no Package: header'
    - 'Unable to parse package file /var/lib/apt/'
  cause: apt's package lists are damaged, often by a proxy's error page or a download that was cut short.
  fix: Delete /var/lib/apt/lists/*, and run `apt-get update`.

- id: dpkg-unknown-owner
  match: 'unknown (?:system )?(?:user|group) ''(?P<name>[\w-]+)'' in statoverride file'
  cause: dpkg's statoverride file names {name}, which /etc/passwd or /etc/group no longer has.
  fix: Create that user or group again, or delete its line from /var/lib/dpkg/statoverride.

- id: lock-file-out-of-date
  match:
    - 'pyproject\.toml changed significantly since poetry\.lock'
    - The lock file is not compatible with the current version of Poetry
    - 'The lockfile at .uv\.lock. needs to be updated'
    - 'Your Pipfile\.lock \(\w+\) is out of date'
  cause: The lock file does not match the project's requirements, or another version of the tool wrote it.
  fix: Install the version of the tool that the project uses, or write the lock file again (`poetry lock`, `uv lock`).

- id: poetry-too-new
  match:
    - 'The option .{1,2}(?P<feature>--no-dev|--no-update).{1,2} does not exist'
    - 'command .{0,2}(?P<feature>export|shell).{0,2} does not exist'
  cause: Poetry 2 no longer has {feature}.
  fix: Pin poetry<2, or use `--only main` for --no-dev and install poetry-plugin-export or poetry-plugin-shell.

- id: python-version-not-installed
  match:
    - 'No interpreter found for (?P<wanted>(?:Python|CPython) ?[<>=~]*[\d.]*\d)'
    - 'pyenv: version .(?P<wanted>[\w.-]+). is not installed'
    - 'failed to find interpreter for Builtin discover of python_spec=.(?P<wanted>[\w.]+)'
    - '(?:^|: )''?(?P<wanted>python[23](?:\.\d+)|python2)''?: (?:command )?not found'
    - 'env: ''?(?P<wanted>python[23](?:\.\d+)|python2)''?: No such file'
  cause: The build asks for {wanted}, and that version of Python is not installed or not on PATH.
  fix: Install that version (with uv, pyenv or conda if the distribution lacks it), or ask for the one that the image has.

- id: conda-too-old
  match:
    - "Malformed version string '~'"
    - 'RemoveError: ''[\w.-]+'' is a dependency of conda'
  cause: This conda is too old for the channel's packages, or its base environment cannot take the change.
  fix: Install a current Miniforge or run `conda update conda`, and keep projects out of the base environment.

- id: conda-channel-unavailable
  match: 'UnavailableInvalidChannel: '
  cause: conda cannot read a channel. Its name or mirror is wrong or gone, or it needs credentials.
  fix: Correct or remove that channel in the command, the environment file or .condarc (`conda config --show-sources`).

- id: pip-invalid-installed-package
  match: 'error: invalid-installed-package'
  cause: An installed package has a version or requirement that pip 24.1 and later reject, so pip changes nothing.
  fix: Uninstall that package, install into a fresh virtual environment, or use pip<24.1.

- id: apt-no-source-repositories
  match: Unable to find a source package for (?P<name>\S+)
  cause: apt finds no source package for {name}. Usually the image has no deb-src entries.
  fix: Add deb-src to the Types of the files in /etc/apt/sources.list.d (or a deb-src line), and run `apt-get update`.

- id: mambaforge-retired
  match:
    - Mambaforge is now deprecated
    - 'Mambaforge-\S+\.sh.*(?:404|Not Found)'
  near: ERROR|[Ee]rror|404
  warning: true
  specific: true
  hides: [tool-not-on-path, download-gone]
  cause: The Mambaforge installer was retired, and no longer installs.
  fix: Use the Miniforge3 installer, which has mamba too.

- id: conda-environment-missing
  match:
    - 'EnvironmentLocationNotFound: '
    - 'EnvironmentNameNotFound: '
    - 'Could not find conda environment: '
  cause: conda has no environment of that name or path. It was not created, or another user or installation owns it.
  fix: Create it in an earlier step, or use a name that `conda env list` shows.

- id: apk-key-missing
  match: 'ERROR: .*UNTRUSTED signature'
  hides: [apk-package-not-found]
  cause: A repository or package is signed with a key that this Alpine does not have.
  fix: Run `apk add --upgrade alpine-keys` or put the owner's key in /etc/apk/keys, and use only this release's repositories.

- id: pip-installation-damaged
  match: 'Could not install packages due to an \w+Error: \[Errno 2\] .*-packages/(?P<folder>[^/\s]+-info)/'
  cause: The installed package's folder {folder} is incomplete, as happens when pip and conda both installed it.
  fix: Delete that folder and reinstall the package, or start from a fresh environment.

- id: pip-launcher-stale
  match: 'ImportError: cannot import name ''?main\b'
  before: 'from pip(?:\._internal)? import main'
  specific: true
  cause: pip was upgraded over the distribution's, whose launcher script no longer fits it.
  fix: Run `python3 -m pip` or `hash -r`, and upgrade pip only in a virtual environment.

- id: apt-dependency-absent
  match:
    - 'Depends: (?P<name>[\w.+:-]+) .*but it is not installable'
    - 'Depends (?P<name>[\w.+:-]+).*$'
  near: not installable|none of the choices are installable:\s+\[no choices
  lines: 2
  specific: true
  hides: [apt-unmet-dependencies]
  cause: >-
    A package needs {name}, which no repository in use has. The package's repository is meant for another release or is in
    the middle of an update, or a component is not enabled.
  fix: >-
    Use the repository for this release, enable the component that has {name} (universe, contrib), and run `apt-get
    update`. If the repository is at fault, try again later or install a package with the version in its name.



- id: apt-source-fails
  match: '^\s*Err:\d+ (?P<source>\S+)'
  then: '\A.*\n\s+(?P<answer>[45]\d\d +[A-Z][A-Za-z ]*[a-z]|Connection failed)'
  fallback: true
  cause: >-
    apt cannot download from {source} ({answer}). The source has nothing for this release, the lists are out of date, or
    the mirror or a proxy fails.
  fix: Run `apt-get update` in the same step. Check the source's address and suite and the proxy, or use another mirror.

- id: apk-package-not-found
  match: '(?P<name>[\w.+-]+) \(virtual\):'
  then: 'provided by: (?P<real>.+)'
  cause: In this release of Alpine, {name} is only a virtual package.
  fix: 'Install a package that provides it: {real}.'

- id: apk-unresolvable
  match:
    - 'ERROR: unsatisfiable constraints'
    - 'ERROR: unable to select packages'
  fallback: true
  cause: apk cannot satisfy the request. A name or version is not in this release, or repositories of several releases are mixed.
  fix: Use only this release's repositories, drop pins, and look up names with `apk search`.

- id: pip-no-musl-wheel
  match: 'No matching distribution found for (?P<name>torch\w*|tensorflow[\w-]*|jaxlib|onnxruntime[\w-]*|triton|nvidia-[\w-]+|mediapipe|open3d|faiss-\w+|ray)\b'
  near: '-alpine|alpine:|\bapk add|musllinux'
  lines: 60
  specific: true
  hides: [pip-no-distribution]
  cause: '{name} has wheels only for glibc, and Alpine has musl.'
  fix: Use a base image with glibc, such as a slim one.

- id: uv-download-failed
  match:
    - Try increasing UV_HTTP_TIMEOUT
    - 'Request failed after \d+ retries'
  fallback: true
  cause: uv cannot reach the index, or a download took too long.
  fix: Check the network and the proxy settings, and raise UV_HTTP_TIMEOUT for large wheels.

- id: conda-prefix-exists
  match:
    - 'CondaValueError: prefix already exists'
    - 'ERROR: File or directory already exists: '
  cause: conda or its installer will not write to a folder that exists, as it does if the base image or an earlier step made it.
  fix: Pass -u to the installer, use `conda env update`, or choose another folder.

- id: pip-broken-lsb-release
  match: "Command '.'lsb_release', '-a'.' returned non-zero"
  cause: pip runs lsb_release, a script of the distribution's Python, and python3 now points to another Python.
  fix: Restore /usr/bin/python3, or upgrade pip, or remove the package lsb-release.

- id: dnf-package-still-needed
  match: 'package (?P<user>\S+) from @System requires (?P<name>[^\s,]+)'
  before: '(?:dnf|yum) (?:-\S+ )*(?:remove|erase)\b'
  specific: true
  cause: '{name} cannot be removed, because the installed {user} needs it.'
  fix: Leave {name} in the image, or remove the packages that need it too.

- id: conda-index-unreadable
  match: Unable to read repodata JSON file
  cause: mamba cannot read a channel's index. The cached copy is damaged, or the channel has entries that this version rejects.
  fix: Run `conda clean --index-cache`, update mamba, or leave that channel out (--override-channels).
