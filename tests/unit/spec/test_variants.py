import pytest
import yaml

from rolecast.errors import UsageError
from rolecast.spec import Debian, Overrides, find_target, variants_of
from rolecast.spec.matrix import combinations, select, selectors


@pytest.fixture
def expand(tmp_path):
    def expand(overrides=None, **spec):
        path = tmp_path / "My Team.yaml"
        path.write_text(yaml.safe_dump({"base": "debian", **spec}, sort_keys=False))
        return variants_of(find_target(str(path)), overrides or Overrides())

    return expand


def names(variants):
    return [ref for variant in variants for ref in variant.refs]


def test_default_names(expand):
    assert names(expand()) == ["my-team:latest"]
    matrix = {"gpu": ["cpu", "cuda"], "commit": ["", "feature/x y"]}
    assert names(expand(matrix=matrix)) == [
        "my-team:cpu",
        "my-team:cpu-feature-x-y",
        "my-team:cuda",
        "my-team:cuda-feature-x-y",
    ]


def test_include_and_exclude(expand):
    matrix = {
        "gpu": ["cpu", "cuda"],
        "python": ["3.10", 3.11],
        "exclude": [{"gpu": "cuda", "python": "3.10"}],
        "include": [{"gpu": "cuda", "cudnn": True}, {"gpu": "sycl", "python": 3.12}],
    }
    assert [dict(variant.values) for variant in expand(matrix=matrix)] == [
        {"gpu": "cpu", "python": "3.10"},
        {"gpu": "cpu", "python": 3.11},
        {"gpu": "cuda", "python": 3.11, "cudnn": True},
        {"gpu": "sycl", "python": 3.12},
    ]


def test_only_takes_alternatives_for_a_key_and_all_keys_together(expand):
    matrix = {"a": [1, 2, 3], "b": ["", "y"]}
    assert names(expand(Overrides(only=["a=1", "a=3", "b="]), matrix=matrix)) == ["my-team:1", "my-team:3"]


def test_fields_are_filled_from_variables_matrix_and_command_line(expand):
    (variant,) = expand(
        Overrides(extra_vars=["registry=localhost:5000/team"]),
        base={"debian": "{{ suite }}"},
        vars={"suite": "trixie", "registry": "lost", "name": "dev-{{ gpu }}"},
        matrix={"gpu": "cuda", "branch": ["a/b:c"], "commit": [""]},
        image=["{{ registry }}/{{ name }}:{{ branch }}-{{ commit }}", "{{ name }}"],
        config={"labels": {"gpu": "{{ gpu | upper }}"}, "cmd": "make test"},
    )
    assert variant.base == Debian(debian="trixie")
    assert variant.refs == ["localhost:5000/team/dev-cuda:a-b-c", "dev-cuda:latest"]
    assert variant.config == {"Labels": {"gpu": "CUDA"}, "Cmd": ["/bin/sh", "-c", "make test"]}


@pytest.mark.parametrize(
    ("spec", "only", "said"),
    [
        ({"matrix": {"a": ["x/y", "x-y"]}}, [], "a=x/y and a=x-y would both be my-team:x-y"),
        ({"matrix": {"a": [1, 2]}, "image": "same"}, [], "would both be same:latest"),
        ({"matrix": {"a": []}}, [], '"a" has no values'),
        ({"matrix": {"a": [1], "exclude": [{"a": 1}]}}, [], "every variant is excluded"),
        ({"matrix": {"gpu": [1], "exclude": [{"gpus": 1}]}}, [], 'did you mean "gpu"'),
        ({"matrix": {"gpu": ["cuda"]}}, ["gpu=cude"], 'did you mean "cuda"'),
        ({"matrix": {key: list(range(10)) for key in "abcdefghij"}}, [], "more than 1000 variants"),
        ({"image": "Upper:x"}, [], "not a valid image name"),
        ({"image": "x:{{ nmae }}", "vars": {"name": 1}}, [], 'did you mean "name"'),
        ({"image": "x:{{ a }}", "vars": {"a": "{{ a }}"}}, [], "refers to itself"),
    ],
)
def test_refusals(expand, spec, only, said):
    with pytest.raises(UsageError) as raised:
        expand(Overrides(only=only), **spec)
    assert said in f"{raised.value.message} {raised.value.hint}"


@pytest.mark.parametrize(
    "matrix",
    [
        '{x: ["", null, "null", a]}',
        '{x: [1, "1"], y: [true, "true"]}',
        "{x: [a], include: [{x: b}, {x: b, y: c}, {x: b, y: null}]}",
        '{x: ["", null, a], exclude: [{x: null}]}',
    ],
)
def test_each_job_selects_its_variant_alone(tmp_path, matrix):
    (tmp_path / "rolecast.yaml").write_text(f"matrix: {matrix}")
    target = find_target(str(tmp_path))
    grid = combinations(target.spec.matrix, target.document)
    assert len(grid) > 1
    for combination in grid:
        assert repr(select(grid, selectors(combination, grid))) == repr([combination])


def test_config_fills_in_nested_variables_and_refuses_a_vaulted_one(tmp_path):
    def env(text):
        (path := tmp_path / "a.yaml").write_text(f"""
base: debian
vars:
  version: 17
  llvm: {{dir: "/opt/llvm-{{{{ version }}}}", other: "{{{{ lookup('env', 'A') }}}}"}}
  folders: ["{{{{ llvm.dir }}}}/lib", /lib]
  same: "{{{{ folders }}}}"
  raw: !unsafe "{{{{ x }}}}"
  hidden: !vault $ANSIBLE_VAULT;1.1;AES256
config: {{env: {{A: "{text}"}}}}""")
        return variants_of(find_target(str(path)), Overrides())[0].config["Env"]["A"]

    assert env("{{ same | join(':') }} {{ raw }}") == "/opt/llvm-17/lib:/lib {{ x }}"
    with pytest.raises(UsageError, match="vaulted value"):
        env("{{ hidden }}")
