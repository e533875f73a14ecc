"""Whatever happens in a container, an image made of its layers holds the same files, merged or not."""

import random
import shlex
import socket
import tarfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest

from rolecast.errors import StepError
from rolecast.oci.image import Image, Layer
from rolecast.oci.store import Store
from rolecast.oci.tree import merged
from rolecast.runtime.agent import files
from rolecast.runtime.agent_client import AgentClient
from rolecast.runtime.docker.load import loaded
from rolecast.runtime.layers import LayerWriter
from rolecast.runtime.native.runtime import NativeRuntime

EPOCH = 946684800
NAMES = ["a", "b", "sp ace", "ü", "line\nbreak", "n" * 120]
LISTING = r"""cd /t
find . -printf '%p %y %m %U:%G %l\0' -type f -printf '%p %Ts\0' -exec md5sum -z {} + | sort -z"""
FOLDERS_READ = """
first, read, scandir = listing()[0], [], os.scandir
os.scandir = lambda folder: read.append(folder) or scandir(folder)
assert listing(first, overlay_time())[0].keys() == first.keys()
print(len(read))"""


def random_command(chance):
    one, other = (shlex.quote("/".join(["/t", *chance.choices(NAMES, k=chance.randint(1, 3))])) for _ in "12")
    return chance.choice(
        [
            f"mkdir -p {one}",
            f"mkdir -p {one} && echo {chance.random()} > {one}/a",
            f"rm -rf {one}; echo {chance.random()} > {one}",
            f"rm -rf {one}; ln -s nowhere {one}",
            f"rm -rf {one}; mkdir {one}",
            f"rm -rf {one}",
            f"ln -f {one}/a {other}",
            f"mv -T {one} {other}",
            f"chmod {chance.choice(['700', '4755', '1777'])} {one}",
            f"chown -h {chance.randrange(70000)} {one}",
            f"touch -c -h -d 2100-01-01 {one}",
        ]
    )


@pytest.fixture
def watched(engine, base_image, tmp_path):
    with (
        engine.start(base_image) as container,
        closing(LayerWriter(container, Store(tmp_path), EPOCH)) as layers,
    ):
        yield container, layers


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_applying_the_layers_gives_the_files(engine, base_image, tmp_path, watched, seed):
    (container, layers), chance = watched, random.Random(seed)
    image = Image.of(engine.inspect(base_image), EPOCH)
    for _ in range(8):
        container.run(["sh", "-c", "\n".join(["mkdir -p /t", *(random_command(chance) for _ in range(25))])])
        image = image.with_layer(layers.take().layer, "test")
    expected = container.run(["sh", "-c", LISTING]).stdout
    assert expected.count(b"\0") > 20
    store, (*base, a, b, c, d, e, f, g, h) = Store(tmp_path), image.layers
    groups = [[a], [b, c, d], [e, f, g, h]]
    fewer = [Layer(store.add(merged(store, [layer.blob for layer in group])), "test") for group in groups]
    assert fewer[0] == a
    for each in (image, replace(image, layers=(*base, *fewer))):
        with loaded(engine, store, each) as ref, engine.start(ref) as copy:
            assert copy.run(["sh", "-c", LISTING]).stdout == expected


def test_listing_only_the_written_folders_gives_the_same_layers(base_image, tmp_path, monkeypatch):
    """Each second step starts a new sandbox, so that there are lower folders to change."""
    monkeypatch.setenv("ROLECAST_CACHE_DIR", str(tmp_path))
    native = NativeRuntime()

    def layers_of(lists_everything):
        image, chance = Image.of(native.require(base_image), EPOCH), random.Random(4)
        for _ in range(4):
            with native.loaded(native.store, image) as ref, native.start(ref) as sandbox:
                sandbox.run(["rm", "/.dockerenv"] if lists_everything else ["true"])
                read = int(
                    sandbox.run(["python3", "-Bc", Path(files.__file__).read_text() + FOLDERS_READ]).stdout
                )
                assert read > 500 if lists_everything else read < 20
                with closing(LayerWriter(sandbox, native.store, EPOCH)) as layers:
                    for _ in range(2):
                        commands = ["mkdir -p /t", *(random_command(chance) for _ in range(25))]
                        sandbox.run(["sh", "-c", "\n".join(commands)])
                        image = image.with_layer(layers.take().layer, "test")
        return image.diff_ids

    assert layers_of(lists_everything=False) == layers_of(lists_everything=True)


def test_what_came_and_went_makes_no_layer(watched):
    container, layers = watched
    container.run(["sh", "-c", "touch /tmp/x /var/log/dpkg.log; rm /tmp/x; cat /etc/passwd"])
    assert layers.take().layer is None


def test_a_secret_across_two_chunks_is_found_and_nothing_is_stored(watched, tmp_path):
    container, layers = watched
    container.run(["sh", "-c", "{ head -c 1048570 /dev/zero; echo hunter2hunter2; } > /big"])
    with pytest.raises(StepError, match=r'"token".*/big'):
        layers.take(secrets={b"hunter2hunter2": 'the secret "token"'})
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_layers_of_wheels_leave_the_files_of_the_whole(engine, base_image, tmp_path):
    script = f"""cd /s; rm a/old.py; mkdir -m 750 b a-1.dist-info b-1.dist-info
        for n in a b; do echo $n > $n/a.py; echo pip > $n-1.dist-info/INSTALLER
            printf '%s\\n' $n/a.py,,5000000 $n/linked,,1 > $n-1.dist-info/RECORD; done
        echo unlisted > a/{"long" * 40}; echo linked > a/linked; ln a/linked other"""
    store, results = Store(tmp_path), []
    for apart in (False, True):
        with engine.start(base_image) as container:
            container.run(["sh", "-c", "mkdir -p /s/a; touch -d @1000000000 /s/a/old.py"])
            with closing(LayerWriter(container, store, EPOCH)) as layers:
                assert container.run(["sh", "-ec", script]).status == 0
                changes = layers.take(wheels_apart=apart)
        assert len(changes.wheels) == 2 * apart
        results.append(b"".join(merged(store, [*changes.wheels, changes.layer])))
    assert results[0] == results[1]


def test_a_secret_in_a_large_wheel_is_found(watched):
    container, layers = watched
    script = "mkdir -p /s/a-1.dist-info; cd /s; echo hunter2hunter2 > a.py; cd a-*; echo pip > INSTALLER"
    container.run(["sh", "-c", f"{script}; echo a.py,,5000000 > RECORD"])
    with pytest.raises(StepError, match=r'"token" would end up in the image, in /s/a.py'):
        layers.take(secrets={b"hunter2hunter2": 'the secret "token"'}, wheels_apart=True)


def test_the_shortcut_and_the_engine_carry_the_same_layer(engine, base_image):
    """Small files are sent together and large ones in pieces, so there are both."""
    script = "mkdir /t; for n in 0 1 511 512 70000 262144 900000; do seq 999999 | head -c $n > /t/$n; done"
    archives = {}
    for network in ("host", "none"):
        with (
            engine.start(base_image, network=network) as container,
            closing(AgentClient(container, "python3", EPOCH)) as line,
        ):
            line.ask("start", earlier="")
            container.run(["sh", "-c", script])
            line.ask("compare", noted="")
            pieces = line.request(
                "layer", {}, rewritten=[], needles=[], paths=[], prefixes=[], read="", wheels_apart=False
            )
            archives[bool(line.shortcut)] = b"".join(pieces)
    assert archives[True] == archives[False]
    assert len(archives[True]) > 1_200_000


def test_only_the_agent_is_heard_on_the_shortcut(engine, base_image, monkeypatch):
    listen, others = socket.create_server, ExitStack()

    def after_two_other_callers(address, **options):
        listener = listen(address, **options)
        for said in (b"", b"0" * 32):
            caller = others.enter_context(socket.socket(socket.AF_UNIX))
            caller.connect(address)
            caller.sendall(said)
            caller.shutdown(socket.SHUT_WR if said else socket.SHUT_RD)
        return listener

    monkeypatch.setattr(socket, "create_server", after_two_other_callers)
    with (
        others,
        engine.start(base_image, network="host") as container,
        closing(AgentClient(container, "python3", EPOCH)) as line,
    ):
        assert line.shortcut
        assert line.ask("save_lists", needles=[])["empty"]


def names_in(store, layer):
    with tarfile.open(store.path(layer.digest)) as tar:
        return tar.getnames()


@pytest.fixture
def resumed(engine, base_image, tmp_path):
    """Runs two scripts as steps, once in one container and once in two, and returns both second layers."""
    store = Store(tmp_path)

    def run(first, second):
        with engine.start(base_image) as one, closing(LayerWriter(one, store, EPOCH)) as going_on:
            one.run(["sh", "-ec", first])
            image = Image.of(engine.inspect(base_image), EPOCH).with_layer(going_on.take().layer, "first")
            with (
                loaded(engine, store, image) as ref,
                engine.start(ref) as other,
                closing(LayerWriter(other, store, EPOCH)) as anew,
            ):
                for container in (one, other):
                    assert not (result := container.run(["sh", "-ec", second])).status, result.output
                return [writer.take(lambda: engine.start(ref)).layer for writer in (going_on, anew)]

    return run


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("chmod 644 /t/a/f; : 3<> /t/b/f; touch /t/new", ["t", "t/new"]),
        ("mv /t/a /t/c; mv /t/b /t/a; mv /t/c /t/b", ["t", "t/a", "t/a/f", "t/b", "t/b/f"]),
        ("touch -r /t/a/f /x; echo 3 > /t/a/f; touch -r /x /t/a/f; rm /x", ["t", "t/a", "t/a/f"]),
        ("echo more >> /t/one; cmp /t/one /t/two", ["t", "t/one", "t/two"]),
        ("ln /t/a/f /t/link", ["t", "t/a", "t/a/f", "t/link"]),
        ("touch /etc/apt/new", ["etc", "etc/apt", "etc/apt/new"]),
    ],
)
def test_a_layer_holds_what_changed_whether_the_container_goes_on_or_not(resumed, tmp_path, second, expected):
    first = (
        "mkdir -p /t/a /t/b; echo 1 > /t/a/f; echo 2 > /t/b/f; echo 1 > /t/one; ln /t/one /t/two; : > /etc/x"
    )
    going_on, anew = resumed(first, second)
    assert going_on == anew
    assert names_in(Store(tmp_path), anew) == expected


@pytest.mark.parametrize(("text", "is_held"), [("1", False), ("2", True)])
def test_a_file_that_is_hashed_ahead_is_held_only_if_it_changed(resumed, tmp_path, text, is_held):
    file = "/var/cache/debconf/config.dat"
    second = f"touch -r {file} /x; echo {text} > {file}; touch -r /x {file}"
    going_on, anew = resumed(f"echo 1 > {file}", second)
    assert going_on == anew
    assert (file[1:] in names_in(Store(tmp_path), anew)) == is_held


def test_each_step_is_a_second_newer_than_the_files_below(watched):
    container, layers = watched
    for script in ("touch /a; touch -d 1999-01-01 /old; touch -d 2100-01-01 /far", "touch /b", "cp -p /a /c"):
        container.run(["sh", "-c", script])
        layers.take()
    times = container.run(["stat", "-c", "%Y", "/a", "/b", "/c", "/old", "/far"]).stdout.split()
    assert [*map(int, times)] == [EPOCH + 1, EPOCH + 2, EPOCH + 1, 915148800, 4102444800]
