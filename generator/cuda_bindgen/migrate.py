"""The `migrate` command: makes the edits that the findings hold, and reports the rest."""

import argparse
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from cuda_bindgen import libraries, messages
from cuda_bindgen.diff import sides
from cuda_bindgen.errors import BindgenError
from cuda_bindgen.sources import add_exclude, exit_status, survey_of
from cuda_bindgen_compat import files
from cuda_bindgen_compat.findings import Level, Lines, apply, offsets_after
from cuda_bindgen_compat.survey import Report
from cuda_bindgen_compat.upgrade.releases import Upgrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a Python, stub, Cython or notebook file, or a folder to search for them",
    )
    parser.add_argument(
        "--from", dest="old", metavar="OLD", help=f"the release that the code is for: {sides.HELP}"
    )
    parser.add_argument(
        "--to", dest="new", metavar="NEW", help="the release to upgrade to, in the same way"
    )
    parser.add_argument("--diff", action="store_true", help="show the changes, and write nothing")
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing, and exit 1 if a file would change or a use breaks",
    )
    add_exclude(parser)
    libraries.add_arguments(parser)
    parser.epilog = (
        "Without --from and --to, only the legacy names are rewritten. "
        "Exit status: 0 when done, 1 when --check finds something to change, "
        "2 when a file could not be read, parsed or written."
    )


@dataclass
class _Migration:
    write: bool
    diff_folder: Path | None  # Where `patch` would run, if a diff is wanted.
    changed: int = 0
    left: Counter[Level] = field(default_factory=Counter)

    def migrate(self, report: Report) -> None:
        if not report.findings:
            return
        path, before, findings = report.path, report.text or "", report.findings
        after = apply(before, findings)
        is_written = after != before and self._change(report, before, after)
        # Each line as the user will find it, after any statement above it was split.
        lines = Lines(after if is_written else before)
        offsets = offsets_after(findings) if is_written else [each.offset for each in findings]
        for finding, offset in zip(findings, offsets, strict=True):
            if not finding.edits:
                place = path if report.text is None else f"{path}:{lines.place(offset)[0]}"
                self._tell(place, finding.level, finding.message)

    def _change(self, report: Report, before: str, after: str) -> bool:
        """Whether the file was written."""
        path, old, new = report.path, before.encode(report.encoding), after.encode(report.encoding)
        try:
            other_links = files.replace(path, old, new) if self.write else 0
        except OSError as error:
            self._tell(path, "error", f"left as it is: {error.strerror}")
            return False
        self.changed += 1
        if self.diff_folder:
            messages.result(files.diff(path.resolve().relative_to(self.diff_folder), old, new))
        else:
            messages.remark(f"{path}: {'changed' if self.write else 'would change'}")
        if other_links:
            self._tell(path, "note", "its other hard links keep the old text")
        return self.write

    def _tell(self, place: Path | str, level: Level, message: str) -> None:
        self.left[level] += 1
        messages.remark(f"{place}: {level}: {message}")


def run(arguments: argparse.Namespace) -> int:
    is_upgrade = arguments.old is not None
    if is_upgrade != (arguments.new is not None):
        raise BindgenError("--from and --to go together")
    if not is_upgrade and (arguments.rules or arguments.header):
        raise BindgenError("--rules and --header go with --from and --to")
    survey = survey_of(arguments.paths, arguments.exclude)
    upgrade = Upgrade(*sides.read_both(arguments)) if is_upgrade else None
    # `patch` takes no name that is absolute, leads upward or is a link.
    top = Path(os.path.commonpath([Path.cwd(), *survey.files])) if arguments.diff else None
    if top and top != Path.cwd():
        messages.remark(f"the diff's names start at {top}, so run patch -p0 there")
    migration = _Migration(write=not (arguments.diff or arguments.check), diff_folder=top)
    for report in survey.reports(upgrade, wants_legacy_names=True):
        migration.migrate(report)
    shown: list[Level] = ["break", "note", "error"] if upgrade else ["note", "error"]
    verb = "changed" if migration.write else "would change"
    messages.remark(f"{verb} {migration.changed} of {survey.tally(migration.left, shown)}")
    return exit_status(migration.left, arguments.check, migration.changed)
