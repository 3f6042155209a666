"""The stage of the legacy names' deprecation that a package is built for."""

# What a legacy name raises at each stage that has them.
WARNINGS = {"deprecated": "DeprecationWarning", "visible": "UserWarning"}
REMOVED = "removed"


def default(major: int, minor: int) -> str:
    if major < 13:
        return "deprecated"
    return "visible" if (major, minor) == (13, 0) else REMOVED


def summary(stage: str) -> str:
    if stage == REMOVED:
        effect = "cuda.cudart and the like do not exist; --legacy visible keeps them"
    else:
        effect = f"cuda.cudart and the like work, with a {WARNINGS[stage]}"
    return f"Legacy names: {stage} ({effect})"
