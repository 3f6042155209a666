"""What `diff --uses` does with the findings: lists them, as lines or as JSON."""

import json
from collections import Counter
from dataclasses import asdict, dataclass

from cuda_bindgen import messages
from cuda_bindgen_compat.findings import Level, Lines
from cuda_bindgen_compat.survey import Survey
from cuda_bindgen_compat.upgrade.releases import Upgrade

_FORMAT = 1


@dataclass(frozen=True)
class _Use:
    """An entry of the JSON. A new key may be added, and anything else needs a new format."""

    file: str
    line: int | None
    column: int | None
    level: Level
    name: str
    message: str
    migrate_mends: bool

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place}: {self.level}: {self.message}{' [migrate]' * self.migrate_mends}"


def list_uses(survey: Survey, upgrade: Upgrade, as_json: bool) -> Counter[Level]:
    uses = []
    for report in survey.reports(upgrade, wants_legacy_names=upgrade.drops_legacy_names):
        file = str(report.path)
        lines = Lines(report.text) if report.text and report.findings else None
        for each in report.findings:
            line, column = lines.place(each.offset) if lines else (None, None)
            mends = bool(each.edits)
            uses.append(_Use(file, line, column, each.level, each.name, each.message, mends))
            if not as_json:
                messages.result(f"{uses[-1]}\n")
    if as_json:
        head = {"format": _FORMAT, "old": upgrade.old.toolkit, "new": upgrade.new.toolkit}
        messages.result(json.dumps({**head, "uses": list(map(asdict, uses))}, indent=1) + "\n")
    levels = Counter(use.level for use in uses)
    messages.remark(f"checked {survey.tally(levels, ['break', 'note', 'error'])}")
    return levels
