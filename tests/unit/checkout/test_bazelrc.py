"""Which options a build gets from bazelrc files."""

import pytest

from checkouts import ML_PROJECT, ORDERED_RC, write
from rolecast.checkout import bazel
from rolecast.checkout.project import Project
from rolecast.errors import UsageError


def rc_of(folder, files, image=None, version=""):
    return Project(write(folder, files)).bazelrc_for(image and image.get, version)


def values(rc, *configs):
    return {name: setting.value for name, setting in rc.variables(configs).items()}


def test_the_order_and_the_words_are_bazels(tmp_path):
    found = values(rc_of(tmp_path, {".bazelrc": ORDERED_RC}), "a", "b")
    assert len(found) == 11 and set(found.values()) == {"wins"}


def test_a_setting_has_the_line_and_the_config_that_give_it(tmp_path):
    setting = rc_of(tmp_path, ML_PROJECT).variables(["cuda"])["HERMETIC_CUDA_VERSION"]
    assert (setting.value, setting.source) == ("12.8.1", "tools/shared.bazelrc:1 under --config=v12")


def test_the_project_overrules_the_image_unless_the_images_config_is_last(tmp_path):
    lines = (f"common:{name} --repo_env=HERMETIC_CUDA_VERSION=12.9.1\n" for name in ("cuda", "ours"))
    image = {"/etc/bazel.bazelrc": b"try-import /etc/more", "/etc/more": "".join(lines).encode()}
    rc = rc_of(tmp_path, ML_PROJECT, image)
    assert values(rc, "cuda")["HERMETIC_CUDA_VERSION"] == "12.8.1"
    assert values(rc, "cuda", "ours")["HERMETIC_CUDA_VERSION"] == "12.9.1"


def test_a_name_alone_drops_the_value_and_a_tests_value_hides_no_builds(tmp_path):
    text = "build --action_env=A=1 --action_env=A --action_env=CC=/a\ntest --action_env=CC=/b\n"
    assert [setting.value for setting in rc_of(tmp_path, {".bazelrc": text}).settings()] == ["/a", "/b"]


@pytest.mark.parametrize(
    "switch", ["--noenable_platform_specific_config", "--enable_platform_specific_config=0"]
)
def test_the_platforms_config_can_be_switched_off(tmp_path, switch):
    text = f"build --enable_platform_specific_config\nbuild:off {switch}\nbuild:linux --repo_env=A=1"
    rc = rc_of(tmp_path, {".bazelrc": text})
    assert (values(rc), values(rc, "off")) == ({"A": "1"}, {})


@pytest.mark.parametrize(
    ("condition", "holds"),
    [(">=8.0.0", True), ("<8.2", False), ("==8.2.1", True), ("~8", True), ("~8.1", False), ("~8.2.0", True)],
)
def test_a_conditional_import(tmp_path, condition, holds):
    files = {
        ".bazelrc": f"try-import-if-bazel-version {condition} %workspace%/b",
        "b": "build --repo_env=A=1",
    }
    assert bool(values(rc_of(tmp_path, files, version="8.2.1"))) == holds


def test_what_stops_bazel_is_listed_with_its_line(tmp_path):
    text = "import %workspace%/gone\ntry-import gone\nimport .bazelrc\nbuild:a --config=a\nbuild --copt='x"
    problems = rc_of(tmp_path, {".bazelrc": text}).problems(["a"])
    assert {p.place[-1]: p.stops_bazel for p in problems} == {"1": True, "3": True, "4": True, "5": False}


def test_configs_that_multiply_are_refused(tmp_path):
    text = "\n".join(f"build:c{n} --config=c{n + 1} --config=c{n + 1}" for n in range(60))
    with pytest.raises(UsageError, match="too many"):
        rc_of(tmp_path, {".bazelrc": text}).variables(["c0"])


@pytest.mark.parametrize(("architecture", "config"), [("amd64", "ci_x86_64"), ("arm64", "ci_aarch64")])
def test_only_this_machines_configs_are_local(tmp_path, architecture, config):
    files = ML_PROJECT | {"configured.bazelrc": "build:unwind --repo_env=CC=/a"}
    settings = bazel.optional_settings(rc_of(tmp_path, files), architecture)
    assert [s.config for s in settings if bazel.COMPILERS.fullmatch(s.name)] == [config, "unwind"]


@pytest.mark.parametrize(
    ("name", "text", "counts"),
    [
        ("tools/shared.bazelrc", "", True),
        ("configured.bazelrc", "", True),
        (".bazelrc.user", "build -c opt", True),
        (".python-version", "3.12", True),
        ("build/requirements_lock_3_14.txt", "", True),
        ("main.cc", "int main() {}", False),
    ],
)
def test_the_digest_covers_what_is_read_and_not_where(tmp_path, name, text, counts):
    before = Project(write(tmp_path / "a", ML_PROJECT)).digest
    assert (Project(write(tmp_path / "b", ML_PROJECT | {name: text})).digest != before) == counts
