"""Words, from the upgrade rules, the TypeError of a call in an earlier release's form."""

from dataclasses import dataclass
from typing import Any

from cuda_bindgen_compat.upgrade.rules import load, release_of


@dataclass(frozen=True)
class EarlierForm:
    """What the C++ struct of this name holds."""

    names: list[str]
    required: int
    replaced: int
    advice: str


def earlier_form(toolkit_version: str, module: str, function: dict[str, Any]) -> EarlierForm | None:
    """The form before the last change, if the function has had one by this release."""
    rules, name = load(), function["python_name"]
    changes = rules.changes(f"{module}.{name}", (), release_of(toolkit_version))
    if not changes:
        return None
    change = max(changes, key=lambda each: release_of(each.since))
    now = [each["name"] for each in function["arguments"]]
    was = list(change.earlier_parameters) or [each for each in now if each != change.new_parameter]
    if change.new_parameter:
        listed = ", ".join("None" if each == change.new_parameter else each for each in now)
        remedy = f"write {name}({listed})"
    else:
        remedy = rules.advice[f"{module}.{name}"]
    optional = {each["name"] for each in function["arguments"] if each["default_value"]}
    differing = (at for at, each in enumerate(now) if each not in was and len(now) == len(was))
    forms = f"({', '.join(now)}), not ({', '.join(was)})"
    advice = f". Since CUDA {change.since} it takes {forms}: {remedy}"
    return EarlierForm(was, len(set(was) - optional), next(differing, -1), advice)
