"""Every check passes in `dev`, and fails in an image that is broken for it."""

import functools
import re
from pathlib import Path

import pytest
import yaml

from rolecast.verify import Options, verify
from rolecast.verify.harness.scheduler import CHECKS

FAULTS = yaml.safe_load(Path(__file__).with_name("faults.yaml").read_text())
#: These have test files of their own.
ELSEWHERE = ("cuda", "sycl", "project", "framework", "language")


def findings(report):
    return {check.id: check for check in report.checks if check.is_finding}


@pytest.fixture(scope="module")
def report_of(engine, dev_image, dev_report, edit):
    """Applies a fault as an edit to the verified `dev`, so a pass that is wrongly reused hides it."""

    @functools.cache
    def run(name):
        fault = FAULTS[name]
        image = edit(dev_image, fault["script"], *fault.get("changes", ()))
        options = Options(expect=fault.get("expect", {}), only=tuple(fault["finds"]))
        return verify(engine, image, options, reuse=True, incremental=True)

    return run


def test_dev_has_no_finding_and_only_the_host_excuses_a_check(dev_report):
    report = dev_report
    assert report.findings() == ""
    assert all("host" in check.cause for check in report.checks if check.status == "skip")
    passed = {check.id for check in report.checks if check.status == "pass"}
    assert passed >= {
        *("bazel.detected-toolchain", "bazel.written-toolchain", "tools.promised[clang]", "python.venv"),
        *("compile.hello[g++]", "compile.chosen[CXX-stranger-login]", "python.extension[stranger]"),
    }


@pytest.mark.parametrize(
    ("name", "check"), [(name, check) for name in FAULTS for check in FAULTS[name]["finds"]]
)
def test_a_fault_is_found_and_named(report_of, name, check):
    status, pattern = FAULTS[name]["finds"][check]
    report = report_of(name)
    assert check in findings(report), report.findings()
    found = findings(report)[check]
    assert (found.status, bool(re.search(pattern, f"{found.cause} {found.fix}"))) == (status, True), found


def test_no_check_is_without_a_fault():
    shipped = {
        f"{group}.{function}".replace("_", "-")
        for file in CHECKS.glob("test_*.py")
        if (group := file.stem.removeprefix("test_")) not in ELSEWHERE
        for function in re.findall(r"(?m)^def test_(\w+)", file.read_text())
    }
    shipped.remove("build.sccache")  # in test_frameworks.py
    assert shipped == {check.partition("[")[0] for fault in FAULTS.values() for check in fault["finds"]}


def test_one_root_cause_is_reported_once(engine, dev_image, derive):
    image = derive(dev_image, "chmod 700 /usr/lib/llvm-17")
    only = ("compile.chosen[CC-*]", "tools.start-for-others", "permissions", "environment.same", "build.make")
    report = verify(engine, image, Options(only=only))
    [found] = findings(report).values()
    assert found.status == "fail"
    assert "/usr/lib/llvm-17 (mode 700)" in found.cause
    assert "Permission denied" in found.output
    assert sum(check.cause == f"It has the same cause as {found.id}." for check in report.checks) >= 4


def test_a_limit_of_the_host_is_skipped_with_its_reason(engine, dev_image, derive):
    complaint = "FATAL: ThreadSanitizer: unexpected memory mapping 0x5d3c2a6e1000-0x5d3c2a6e2000"
    script = f"""
        echo '#include <stdio.h>
        #include <stdlib.h>
        __attribute__((constructor)) void refuse(void) {{ fputs("{complaint}", stderr); _Exit(66); }}' |
        gcc -xc -c - -o $(gcc -print-file-name=libtsan_preinit.o)
    """
    report = verify(
        engine, derive(dev_image, script), Options(only=("runtime.thread-sanitizer[gcc]",), strict=True)
    )
    [check] = report.checks
    assert check.status == "skip"
    assert "vm.mmap_rnd_bits" in check.cause


def test_certificates_count_where_fedora_keeps_them(engine, base_image, edit):
    script = """printf '#!/bin/sh\\necho git version 2.50' > /usr/bin/git; chmod +x /usr/bin/git
    mkdir -p /etc/pki/ca-trust/extracted/pem
    mv /etc/ssl/certs/ca-certificates.crt /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"""
    report = verify(engine, edit(base_image, script), Options(only=("system.certificates",)))
    assert {check.id: check.status for check in report.checks}["system.certificates"] == "pass"
