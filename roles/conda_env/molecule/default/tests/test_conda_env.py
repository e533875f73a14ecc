STRANGER = "setpriv --reuid=12345 --regid=12345 --clear-groups env -i PATH=/usr/bin sh -ec"
PROGRAM = "int main(void) { return !yaml_get_version_string() || *zlibVersion() != *ZLIB_VERSION; }"


def libraries_of(host, options):
    """Builds and runs a program with an empty environment, and returns what it loads."""
    build = f"echo '{PROGRAM}' | gcc -include yaml.h -include zlib.h -xc - {options}"
    return host.check_output(f"{STRANGER} %s", f"cd $(mktemp -d); {build}; ./a.out; ldd a.out")


def test_programs_get_condas_libraries(host):
    for options in ("-lyaml -lz", "$(pkg-config --cflags --libs yaml-0.1 zlib)"):
        loaded = libraries_of(host, options)
        assert "/usr/local/lib/libyaml-0.so.2" in loaded and "/opt/conda-env/lib/libz.so.1" in loaded


def test_the_systems_programs_keep_their_libraries(host):
    assert "=> /lib/" in host.check_output("ldd /usr/bin/dpkg-deb | grep libz.so.1")


def test_the_files_variable_is_set(host):
    assert host.check_output("env -i sh -lc 'echo $FLAVOUR'") == "plain"
