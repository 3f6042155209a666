"""Builds a searchable HTML site from the manual and from the installed bindings."""

import argparse
import importlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from reference import api, manual

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = {
    "root_doc": manual.FIRST_PAGE,
    "extensions": ["myst_parser", "reference.exact_links"],
    "myst_heading_anchors": 4,
    "html_theme": "furo",
    "html_copy_source": False,
    "html_show_copyright": False,
    "add_module_names": False,
    "smartquotes": False,
    "maximum_signature_line_length": 100,
}


def write_sources(folder: Path, package: str) -> None:
    version = importlib.import_module(package).__version__
    settings = SETTINGS | {"project": package, "html_title": f"{package} {version}"}
    files = dict(manual.pages(ROOT))
    files |= {f"reference/{path}": text.encode() for path, text in api.pages(package)}
    files["conf.py"] = "".join(f"{key} = {value!r}\n" for key, value in settings.items()).encode()
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev docs", description=__doc__)
    parser.add_argument("--package", default="cuda.bindings", help="a generated package in .venv")
    parser.add_argument("--out", type=Path, default=ROOT / "build/site", help="default: build/site")
    arguments = parser.parse_args()
    try:
        importlib.import_module(f"{arguments.package}._internal")
    except (ImportError, TypeError) as error:
        parser.error(f"--package: {arguments.package} is no installed, generated package: {error}")
    with tempfile.TemporaryDirectory(prefix="cuda-bindgen-docs-") as scratch:
        source = Path(scratch, "source")
        write_sources(source, arguments.package)
        sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", "--jobs=auto"]
        sphinx += [f"--doctree-dir={scratch}/trees", str(source), str(arguments.out.absolute())]
        if status := subprocess.run(sphinx, check=False).returncode:
            return status
    index = shutil.copy(arguments.out / f"{manual.FIRST_PAGE}.html", arguments.out / "index.html")
    print(f"Built {index}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
