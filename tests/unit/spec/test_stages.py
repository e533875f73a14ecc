"""Specs that build on or copy from other specs, and `caches`."""

import pytest

from rolecast.errors import UsageError
from rolecast.lock.sections import base_name
from rolecast.spec import Overrides, find_target, variants_of


@pytest.fixture
def variants(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, given=None, **others):
        (tmp_path / "project").mkdir(exist_ok=True)
        for name, content in (others | {"rolecast": text}).items():
            (tmp_path / f"project/{name}.yaml").write_text(content)
        return variants_of(find_target("project"), Overrides(base=given))

    return read


@pytest.mark.parametrize("image", ["tools", "tools.yaml:latest", "team/tools:v1.yaml", "oci:tools.yaml"])
def test_a_name_with_a_colon_or_no_ending_is_an_image(variants, image):
    assert variants(f"base: {image}", tools="base: debian")[0].base == image


def test_a_missing_spec_is_not_taken_for_an_image(variants):
    with pytest.raises(UsageError, match=r"rolecast.yaml:1: there is no project/tools.yaml") as raised:
        variants("base: tools.yaml")
    assert "tools.yaml:latest" in raised.value.hint


def test_the_matrix_or_else_vars_choose_the_variant(variants):
    tools = "base: 'python:{{ python }}'\nmatrix: {python: [1, 2, 3]}"
    found = variants("base: tools.yaml\nmatrix: {python: [3, 1]}", tools=tools)
    assert [variant.lowest.base for variant in found] == ["python:3", "python:1"]
    [variant] = variants("base: '{{ name }}.yaml'\nvars: {python: 2, name: tools}")
    assert (variant.lowest.base, base_name(variant)) == ("python:2", "tools.yaml")
    with pytest.raises(UsageError, match="3 variants"):
        variants("base: tools.yaml")


def test_the_option_replaces_the_base_unless_the_lowest_spec_waits_for_one(variants):
    assert variants("base: tools.yaml", "given", tools="base: debian")[0].base == "given"
    assert variants("base: debian", "project/tools.yaml")[0].base.base == "debian"
    [variant] = variants("base: middle.yaml", "given", middle="base: tools.yaml", tools="roles: [a]")
    assert [base_name(each) for each in [variant, *variant.stages]] == ["middle.yaml", "tools.yaml", "given"]


@pytest.mark.parametrize("given", [None, "project/a.yaml"])
def test_a_circle_through_a_base_and_a_copy(variants, given):
    with pytest.raises(UsageError, match=r"circle: .*rolecast.yaml -> .*a.yaml -> .*rolecast.yaml"):
        variants("base: a.yaml", given, a="base: debian\ncopy: [{from: ., src: /a, dest: /a}]")


def test_repeated_stages_are_read_once_and_a_long_chain_is_refused(variants):
    def spec(number):
        return f"base: s{number}.yaml\ncopy: {[{'from': f's{number}.yaml', 'src': '/a', 'dest': '/a'}] * 9}"

    chain = {f"s{number}": spec(number - 1) if number else "base: debian" for number in range(17)}
    assert len(variants(spec(15), **chain)[0].stages) == 16
    with pytest.raises(UsageError, match="more than 16 deep"):
        variants(spec(16))


def test_caches_are_filled_in_and_listed_once(variants):
    text = (
        "base: debian\nvars: {user: dev}\ncaches: ['/home/{{ user }}/.ccache/', //b, /b/inner, /var/ccache]"
    )
    assert variants(text)[0].caches == ["/b", "/home/dev/.ccache", "/var/ccache"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("copy: [{src: a, dest: /a, first: soon}]", "true or false"),
        ("caches: ~/.ccache", "not an absolute folder"),
        ("caches: /a/..", "steps need what it holds"),
        ("caches: /usr/lib", "steps need what it holds"),
        ("caches: /run/secrets/a", "steps need what it holds"),
        ("caches: /var/lib/apt/lists", "cannot be a cache"),
        (f"caches: {[f'/{number}' for number in range(65)]}", "more than 64"),
    ],
)
def test_refusals(variants, text, message):
    with pytest.raises(UsageError, match=f"rolecast.yaml:2: .*{message}"):
        variants(f"base: debian\n{text}")
