"""What `shell` and `devcontainer` refuse, before they reach for the engine."""

import pytest

from rolecast.cli import main


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine")
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)

    def call(line, *words):
        (tmp_path / "rolecast.yaml").write_text(f"base: some-image\n{line}\n")
        assert main(words) == 2
        return capsys.readouterr().err

    return call


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ("ports: [70000]", '"70000" is not a port'),
        ("ports: http", '"http" is not a port'),
        ("ports: 0.0.0.0:80", '"0.0.0.0:80" is not a port'),
        ("mounts: ./data", '"./data" is not a mount'),
        ("mounts: ./data:relative", '"./data:relative" is not a mount'),
        ("mounts: ./absent:/data", "there is no /"),
        ("devices: gpu", '"gpu" is not a device'),
        ("privileged: maybe", '"maybe" is neither true nor false'),
        ("cap_add: PTRACE", '"PTRACE" is not a capability'),
        ("args: [--ipc=host, other-image]", '"other-image" is not an option'),
        ("args: --ipc host", '"--ipc host" is not an option'),
        ("args: [-it]", 'rolecast itself decides on "-it"'),
        ("shm_size: much", '"much" is not a size'),
        ("env: {A=B: c}", '"A=B" cannot be a variable'),
        ("env: {A: '{{ absent }}'}", "'absent' is undefined"),
    ],
)
def test_a_wrong_run_key_gets_its_line(refusal, run, message):
    assert f"rolecast.yaml:3: {message}" in refusal(f"run:\n  {run}", "shell")


def test_a_matrix_needs_a_choice(refusal):
    said = refusal("matrix: {os: [a], cc: [gcc, clang], py: [11, 12]}", "shell", "--only", "py=12")
    assert "has 2 variants" in said and "as in --only cc=gcc." in said


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--ssh-agent"], "names no socket"),
        (["--gpus", "dev"], "is not all"),
        (["--", "ls"], "unknown key"),
        (["ls"], "A command to run goes after --."),
    ],
)
def test_a_wrong_call(refusal, words, message):
    assert message in refusal("runs: {}" if "--" in words else "", "shell", *words)


@pytest.mark.parametrize("text", ['{"image": "mine"}', "// mine\n{}", "[]", '{"customizations": 1}'])
def test_somebody_elses_devcontainer_stays(refusal, tmp_path, text):
    file = tmp_path / ".devcontainer/devcontainer.json"
    file.parent.mkdir()
    file.write_text(text)
    assert "--force" in refusal("", "devcontainer")
    assert file.read_text() == text
