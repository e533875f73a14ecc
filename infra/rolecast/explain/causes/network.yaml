# Downloads: the network, certificates, git servers and registries.
- id: network-no-dns
  match:
    - Temporary failure (?:in name resolution|resolving)
    - Could not resolve (?:host|proxy|')
    - Name or service not known
    - unable to resolve host address
    - 'UnknownHostException'
    - 'Unknown host: '
    - 'Curl error \(6\)'
    - 'dial tcp: lookup \S+.*(?:no such host|i/o timeout)'
  warning: true
  lines: 30
  near: &download_failed '\bE: ?\w|ERROR|[Ee]rror\b|fatal:|curl: \(|wget: |Failed to '
  hides: &download_consequences
    [apt-package-not-found, apt-package-renamed, apt-update-failed, apt-no-release-file, pip-no-distribution, dnf-metadata, bazel-download-failed, cmake-download-failed]
  cause: A host name does not resolve. The build has no network or no working DNS, or the name is wrong.
  fix: Check the name, and the container's network and DNS (`--network host`). Behind a proxy, set http_proxy and https_proxy.

- id: network-unreachable
  match:
    - Network is unreachable
    - '(?:Could not|Unable to) connect to \S+:(?:\d+|http)'
    - 'Failed to connect to \S+ port \d+'
    - 'HTTPS?ConnectionPool\(.*(?:timed out|Connection refused)'
    - "connection broken by '(?:ProxyError|ConnectTimeoutError|ReadTimeoutError|NewConnectionError.*(?:refused|No route)|ProtocolError)"
    - 'CondaHTTPError: HTTP 000'
    - 'Curl error \((?:7|28)\)'
    - 'RPC failed; curl \d+'
    - 'fatal: early EOF'
    - 'gnutls_handshake\(\) failed'
    - GnuTLS recv error
    - 'Could not handshake: Error in the pull function'
    - 'Download error \((?:7|28|35|56)\)'
    - 'curl: \((?:18|28|35|52|56|92)\) '
    - 'fatal: unable to connect to \S+:'
    - 'urlopen error (?:\[Errno (?:104|110|111|113)\]|timed out)'
    - Unable to establish SSL connection
    - 'dial tcp (?!127\.|\[::1\])\S+: (?:i/o timeout|connect: connection (?:refused|timed out))'
    - 'net/http: TLS handshake timeout'
    - 'fatal: unable to access .*(?:Recv failure|Empty reply from server|Operation timed out|SSL_ERROR_SYSCALL)'
    - 'RPC failed; HTTP 5\d\d'
  warning: true
  lines: 30
  near: *download_failed
  hides: *download_consequences
  cause: A server or proxy cannot be reached, or stopped answering.
  fix: Check the network and the proxy settings (http_proxy, https_proxy, no_proxy), and try again or use another mirror.

- id: untrusted-certificate
  match: "(?:connection broken by|problem confirming the ssl certificate).*CERTIFICATE_VERIFY_FAILED"
  warning: true
  lines: 30
  near: 'ERROR|No matching distribution'
  hides: [pip-no-distribution]
  cause: pip does not trust the index's certificate; the CA certificates are missing, or a proxy signs with its own.
  fix: Add the proxy's certificate to the CA bundle (update-ca-certificates), and point PIP_CERT at that bundle.

- id: untrusted-certificate
  match: 'Certificate verification failed: The certificate is NOT trusted'
  warning: true
  lines: 30
  near: '\b(?:E|Error): |Failed to update apt cache|\bErr:\d'
  hides: *download_consequences
  cause: apt does not trust a repository's certificate; ca-certificates is missing or outdated, or a proxy signs with its own.
  fix: Install or update ca-certificates before adding HTTPS repositories, and add the proxy's certificate (update-ca-certificates).

- id: untrusted-certificate
  match:
    - CondaSSLError
    - 'Conda\w+Error.*CERTIFICATE_VERIFY_FAILED'
  specific: true
  cause: conda does not trust the channel's certificate, often a proxy's. It uses its own CA bundle, not the system's.
  fix: >-
    Run `conda config --set ssl_verify` with the path of a bundle that has the proxy's certificate, or set
    CONDA_SSL_VERIFY.

- id: untrusted-certificate
  match: 'invalid peer certificate: UnknownIssuer'
  cause: >-
    The tool (uv, pixi or rustup) does not trust the server's certificate, often a proxy's. It has its own list of CA
    certificates.
  fix: Set SSL_CERT_FILE to a bundle that has the proxy's certificate, or pass --native-tls to uv.

- id: untrusted-certificate
  match:
    - 'Curl error \((?:60|77)\)'
    - Peer's [Cc]ertificate issuer (?:is not recognized|has been marked)
  hides: [dnf-metadata]
  cause: >-
    dnf or curl does not trust the server's certificate. The CA certificates are outdated, or a proxy signs with its
    own.
  fix: >-
    Put the proxy's certificate in /etc/pki/ca-trust/source/anchors and run update-ca-trust, or update ca-certificates.

- id: git-needs-credentials
  match:
    - could not read Username for
    - Host key verification failed
    - 'Permission denied \(publickey'
  cause: git needs credentials or a known host key for this server, and the build has none. Servers also ask if a repository is gone.
  fix: >-
    Check that the repository still exists, and use an https address for a public one. For a private one, pass a token
    or an SSH agent to the build as a secret.

- id: git-protocol-closed
  match: unauthenticated git protocol on port 9418 is no longer supported
  cause: The server no longer offers git:// addresses.
  fix: Use https://, for example through `git config --global url.https://.insteadOf git://`.

- id: image-not-found
  match:
    - 'manifest for (?P<image>\S+) not found'
    - 'failed to (?:resolve source metadata for|solve:) (?P<image>\S+?):? (?:\S+: )?not found'
    - 'pull access denied for (?P<image>[^\s,]+)'
  cause: >-
    The registry has no image {image}, or needs a login for it. NVIDIA deletes old CUDA tags, and has no tag "latest".
  fix: Name a tag that the registry lists (for CUDA, with all three parts of the version), or log in.

- id: registry-rate-limit
  match: 'toomanyrequests: '
  cause: The registry limits how many images one address may pull.
  fix: Log in to the registry, or use a mirror.

- id: proxy-setting
  match:
    - Missing dependencies for SOCKS support
    - 'SSL: WRONG_VERSION_NUMBER'
    - check_hostname requires server_hostname
    - Proxy URL had (?:no|unsupported) scheme
    - 'Proxy address \S+ is not a valid URL'
    - Unsupported proxy (?:syntax|configured)
  near: ERROR|Error
  warning: true
  specific: true
  hides: [pip-no-distribution, network-unreachable, bazel-download-failed]
  cause: >-
    The proxy setting does not fit the proxy. It names SOCKS, lacks a scheme, or says https:// for a proxy that speaks
    plain HTTP.
  fix: Set https_proxy to http://HOST:PORT and unset all_proxy, or install PySocks for a SOCKS proxy.

- id: download-gone
  match:
    - 'curl: \(22\) The requested URL returned error: (?P<status>40[134]|410)'
    - 'ERROR (?P<status>40[134]|410): (?:Not Found|Forbidden|Gone|Unauthorized)'
    - 'Status code: (?P<status>40[134]) for \S+\.rpm'
    - 'HTTP Error (?P<status>40[134]|410): (?:Not Found|Forbidden|Gone)'
  unless: 'repomd\.xml|Guessing wheel URL'
  general: true
  cause: >-
    A download was answered with status {status}. The file was moved or removed, the address has the wrong version or
    architecture, or it needs credentials.
  fix: Check the address by hand and update it. For dnf, run `dnf clean all` first.

- id: proxy-needs-login
  match:
    - '407 +Proxy Auth\w+ Required'
    - Received HTTP code 407 from proxy
    - CONNECT tunnel failed, response 407
  near: 'ERROR|[Ee]rror|\bE: |Err:|fatal:|curl: '
  lines: 30
  hides: [apt-package-not-found, apt-update-failed, apt-not-signed, pip-no-distribution, dnf-metadata, bazel-download-failed, network-unreachable]
  warning: true
  specific: true
  cause: The proxy demands credentials, and got none that it accepts.
  fix: >-
    Put the user and password, percent-encoded, in http_proxy and https_proxy. For Bazel, also put `startup
    --host_jvm_args=-Djdk.http.auth.tunneling.disabledSchemes=` in .bazelrc.

- id: tls-too-old
  match:
    - TLSV1_ALERT_PROTOCOL_VERSION
    - tlsv1 alert protocol version
    - 'Received fatal alert: protocol_version'
  near: *download_failed
  warning: true
  specific: true
  hides: *download_consequences
  cause: The server demands a newer version of TLS than this client has.
  fix: Use a newer base image, or a newer OpenSSL, Python or JDK.

- id: tls-server-too-old
  match:
    - UNSAFE_LEGACY_RENEGOTIATION_DISABLED
    - unsafe legacy renegotiation disabled
    - DH_KEY_TOO_SMALL
  near: *download_failed
  warning: true
  specific: true
  hides: *download_consequences
  cause: The server, often a proxy, uses TLS settings that this OpenSSL rejects as unsafe.
  fix: Have the proxy or server updated, or use another mirror. Until then, OPENSSL_CONF can name a file that allows them.

- id: git-revision-gone
  match:
    - 'fatal: Remote branch (?P<name>\S+) not found in upstream'
    - "fatal: couldn't find remote ref (?P<name>\\S+)"
    - 'fatal: reference is not a tree: (?P<name>\w+)'
    - 'upload-pack: not our ref (?P<name>\w+)'
    - "Failed to checkout tag: '(?P<name>[^']+)'"
  cause: The repository has no revision {name}. A branch was renamed (often master to main), or history was rewritten.
  fix: Update the dependency or pin a revision that `git ls-remote` lists. For a submodule, run `git submodule sync` first.

- id: server-fails
  match:
    - ' Error (?P<status>429|50[0234])(?::| -) [A-Z]'
    - 'The requested URL returned error: (?P<status>429|50[0234])'
    - 'ERROR (?P<status>429|50[0234]): [A-Z]'
    - '\b(?P<status>50[0234]) Server Error: .* for url'
    - 'too many (?P<status>429|50[0234]) error responses'
  unless: '\btest_\w+'
  fallback: true
  cause: A server or proxy answered a download with status {status}. It is down, overloaded or limits requests.
  fix: Try again later, or use another mirror.

- id: download-checksum
  match:
    - 'computed checksums? did NOT match'
    - file DOWNLOAD HASH mismatch
    - '^\s*does not match expected value$'
  warning: true
  hides: [cmake-download-failed]
  cause: A download does not have the checksum that the build expects; the file changed, was cut short, or a proxy answered instead.
  fix: Fetch the address by hand to see what comes, and update the checksum only if you trust it.
