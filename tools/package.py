"""Makes the sdist of cuda-bindgen and, from that, a manylinux wheel that holds libclang."""

import argparse
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# What they declare is compiled into the planner.
HEADER_PACKAGES = ("libtomlplusplus-dev", "nlohmann-json3-dev")
DOCS = Path("/usr/share/doc")
COMMON_LICENCES = Path("/usr/share/common-licenses")


def run(module: str, *arguments: str | Path) -> None:
    if subprocess.run([sys.executable, "-m", module, *arguments], check=False).returncode != 0:
        sys.exit(f"./dev package: {module} failed")


def ask_dpkg(*arguments: str) -> str:
    done = subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"./dev package: a bundled part has no known licence: {done.stderr.strip()}")
    return done.stdout


def package_of(library: Path) -> str:
    """auditwheel has put a hash into the file's name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name, count=1)
    return ask_dpkg("--search", f"*/{platform.machine()}-linux-gnu/{name}").partition(": ")[0]


def add_licences(tree: Path) -> None:
    packages = [*map(package_of, tree.glob("*.libs/*")), *HEADER_PACKAGES]
    listing = ask_dpkg("--show", "--showformat=${Package} ${Version}\n", *packages)
    (metadata,) = tree.glob("*.dist-info")
    folder = metadata / "licenses" / "bundled"
    folder.mkdir()
    for package, version in map(str.split, listing.splitlines()):
        notice = (DOCS / package / "copyright").read_bytes()
        (folder / f"{package}_{version.rpartition(':')[2]}.txt").write_bytes(notice)
        # Debian keeps the widespread licences in one place, and only refers to them.
        for name in re.findall(rb"common-licenses/([\w.+-]*\w)", notice):
            shutil.copy(COMMON_LICENCES / name.decode(), folder)


def make(scratch: Path) -> list[Path]:
    run("build", "--outdir", scratch / "plain", ROOT)
    (sdist,), (plain,) = (scratch.glob(f"plain/*{suffix}") for suffix in (".tar.gz", ".whl"))
    run("auditwheel", "repair", "--zip-compression-level=0", "-w", scratch / "repaired", plain)
    run("wheel", "unpack", "--dest", scratch / "unpacked", *scratch.glob("repaired/*.whl"))
    (tree,) = scratch.glob("unpacked/*")
    add_licences(tree)
    run("wheel", "pack", "--dest-dir", scratch, tree)
    return [sdist, *scratch.glob("*.whl")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="default: dist")
    out = parser.parse_args().out
    if shutil.which("dpkg-query") is None:
        sys.exit("./dev package: it takes the bundled licences from dpkg, which is missing")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="cuda-bindgen-package-") as scratch:
        for file in make(Path(scratch)):
            print(f"Built {shutil.copy(file, out)}")


if __name__ == "__main__":
    main()
