"""HIP, Rust, Go and Node build and run a program, offline and for an unknown uid."""

import pytest

from rolecast.verify.harness.compiler import chosen_cc
from rolecast.verify.harness.executor import SAMPLES, UNKNOWN_UID
from rolecast.verify.harness.failures import require
from rolecast.verify.harness.fault import optional
from rolecast.verify.harness.fixtures import needs, when
from rolecast.verify.harness.image import ImageUnderTest

pytestmark = pytest.mark.slow

#: A uid with no passwd entry has no home, and these tools keep a cache there.
HOME = '[ -w "$HOME" ] || export HOME="$PWD"'
CARGO_RUN = "CARGO_TARGET_DIR=$PWD/target CARGO_BUILD_BUILD_DIR=$PWD/target cargo run --quiet --offline"


def build(image: ImageUnderTest, script: str, *, prints: str = "hello\n") -> None:
    require(image, f"{HOME}; {script}", UNKNOWN_UID, prints=prints, timeout_factor=3, compilers=["CC"])


def cargo(image: ImageUnderTest, sample: str) -> None:
    # Cargo would start the user's sccache, or talk to the one that runs. `build.sccache` checks that.
    unwrapped = "RUSTC_WRAPPER= " if image.env.get("RUSTC_WRAPPER", "").endswith("sccache") else ""
    build(image, f"cp -R {SAMPLES}/{sample}/. {SAMPLES}/greeting.c . && {unwrapped}{CARGO_RUN}")


def go(image: ImageUnderTest, *sources: str) -> None:
    """Builds and runs a module. The checks share a cache, since Go first compiles its standard library."""
    offline = f"GOCACHE={image.once('go cache', image.folder)} GOPATH=$PWD/go GOPROXY=off GOTOOLCHAIN=local"
    copy = " ".join(f"{SAMPLES}/{source}" for source in sources)
    build(image, f"cp -R {copy} . && {offline} go build -o program . && ./program")


@needs("hipcc")
def test_hip(image: ImageUnderTest) -> None:
    """hipcc compiles and links a kernel for a GPU that is not there, which takes its device libraries."""
    target = "" if "nvcc" in image.tools["hipcc"].answer.stdout else " --offload-arch=gfx90a"
    build(image, f"hipcc{target} {SAMPLES}/kernel.hip -o program && test -s program", prints="")


@needs("rustc")
def test_rustc(image: ImageUnderTest) -> None:
    """rustc finds its standard library and a linker."""
    image.once("rustc", lambda: build(image, f"rustc {SAMPLES}/rust/src/main.rs && ./main"))


@needs("cargo")
def test_cargo(image: ImageUnderTest) -> None:
    if image.has("rustc"):
        test_rustc(image)
    image.once("cargo", lambda: cargo(image, "rust"))


@needs("cargo")
@when(chosen_cc)
def test_cargo_links_c(image: ImageUnderTest) -> None:
    """A build script compiles C with CC and CFLAGS, and rustc's linker takes the archive."""
    test_cargo(image)
    chosen_cc(image)[0].prove()
    cargo(image, "rust-c")


@needs("go")
def test_go(image: ImageUnderTest) -> None:
    image.once("go", lambda: go(image, "go/."))


@needs("go")
@when(chosen_cc)
def test_cgo(image: ImageUnderTest) -> None:
    test_go(image)
    chosen_cc(image)[0].prove()
    if image.env.get("CGO_ENABLED") == "0":
        pytest.skip("CGO_ENABLED=0 turns cgo off.")
    go(image, "cgo/.", "greeting.c")


@needs("node")
def test_node(image: ImageUnderTest) -> None:
    """Node runs a script that uses its crypto and zlib modules."""
    image.once("node", lambda: build(image, f"cp {SAMPLES}/node/* . && node index.js"))


@needs("node")
@when(lambda image: "npm" in image.helpers)
def test_npm(image: ImageUnderTest) -> None:
    """npm packs a package and installs it."""
    test_node(image)
    npm = "npm --offline --no-audit --no-fund --no-update-notifier --cache=$PWD/cache"
    install = f"{npm} pack {SAMPLES}/node && {npm} install --prefix . ./*.tgz"
    with optional():
        build(image, f"{install} && node -e 'require(\"greeting\")'")
