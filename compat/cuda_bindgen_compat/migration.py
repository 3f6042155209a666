"""What `migrate` does with the findings: makes their edits, and reports the rest."""

import difflib
import io
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from cuda_bindgen import messages
from cuda_bindgen_compat import files
from cuda_bindgen_compat.findings import Level, Lines, apply, edits_of
from cuda_bindgen_compat.survey import Report, Survey
from cuda_bindgen_compat.upgrade.releases import Upgrade


@dataclass
class Migration:
    write: bool
    show_diff: bool
    changed: int = 0
    left: Counter[Level] = field(default_factory=Counter)

    def run(self, survey: Survey, upgrade: Upgrade | None) -> None:
        for report in survey.reports(upgrade, wants_legacy_names=True):
            self._migrate(report)
        shown: list[Level] = ["break", "note", "error"] if upgrade else ["note", "error"]
        verb = "changed" if self.write else "would change"
        messages.remark(f"{verb} {self.changed} of {survey.tally(self.left, shown)}")

    def _migrate(self, report: Report) -> None:
        if not report.findings:
            return
        path, before = report.path, report.text or ""
        after = apply(before, report.findings)
        is_written = after != before and self._change(report, before, after)
        # Each line as the user will find it, after any statement above it was split.
        done = edits_of(report.findings) if is_written else []
        lines = Lines(after if is_written else before)
        for finding in report.findings:
            if not finding.edits:
                above = (edit for edit in done if edit.end <= finding.offset)
                offset = finding.offset + sum(len(e.text) - (e.end - e.start) for e in above)
                place = path if report.text is None else f"{path}:{lines.place(offset)[0]}"
                self._tell(place, finding.level, finding.message)

    def _change(self, report: Report, before: str, after: str) -> bool:
        """Whether the file was written."""
        path, encode = report.path, report.encoding.encode
        if self.write:
            try:
                files.replace(path, encode(after))
            except OSError as error:
                self._tell(path, "error", f"left as it is: {error.strerror}")
                return False
        self.changed += 1
        if self.show_diff:
            messages.result(_diff(path, encode(before), encode(after)))
        else:
            messages.remark(f"{path}: {'changed' if self.write else 'would change'}")
        return self.write

    def _tell(self, place: Path | str, level: Level, message: str) -> None:
        self.left[level] += 1
        messages.remark(f"{place}: {level}: {message}")


def _diff(path: Path, before: bytes, after: bytes) -> bytes:
    """Bytes, split at line feeds alone, so that `patch` can apply them."""
    name = os.fsencode(path)
    if b" " in name:
        name += b"\t"  # This tells patch where the name ends.
    old, new = (io.BytesIO(data).readlines() for data in (before, after))
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, name, name)
    )
