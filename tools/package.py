"""Makes the sdist of cuda-bindgen and, from that, a manylinux wheel that holds libclang."""

import argparse
import json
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


def bundled_packages(tree: Path) -> dict[str, str]:
    """The Debian package and version of each library that auditwheel added, by its own record."""
    libraries = list(tree.glob("*.libs/*"))
    records = [json.loads(each.read_bytes()) for each in tree.glob("*.dist-info/sboms/*.json")]
    parts = [each for record in records for each in record["components"]]
    parts = [each for each in parts if each["purl"].startswith("pkg:deb/")]
    if not libraries or len(parts) != len(libraries):
        names = ", ".join(sorted(each.name for each in libraries))
        sys.exit(f"./dev package: only Debian packages have known licences, but it bundles {names}")
    return {each["name"]: each["version"] for each in parts}


def installed_version(package: str) -> str:
    query = ["dpkg-query", "--show", "--showformat=${Version}", package]
    done = subprocess.run(query, capture_output=True, text=True, check=False)
    return done.stdout or sys.exit(f"./dev package: install {package}, for its licence")


def add_licences(tree: Path) -> None:
    packages = bundled_packages(tree) | {name: installed_version(name) for name in HEADER_PACKAGES}
    (metadata,) = tree.glob("*.dist-info")
    folder = metadata / "licenses" / "bundled"
    folder.mkdir()
    for package, version in packages.items():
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
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="cuda-bindgen-package-") as scratch:
        for file in make(Path(scratch)):
            print(f"Built {shutil.copy(file, out)}")


if __name__ == "__main__":
    main()
