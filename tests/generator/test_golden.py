"""Tiny headers of an invented library against listings of their plans.

After a deliberate change, run these with UPDATE_GOLDEN=1 and review the difference.
"""

import os
import re

import pytest

from generator.invented import GOLDEN, plan_files, render_plans
from generator.listing import listing
from support.cache import ROOT


@pytest.mark.parametrize("header", sorted(GOLDEN.glob("*.h")), ids=lambda path: path.stem)
def test_plan_matches_its_listing(header, tmp_path):
    plan = plan_files(tmp_path, header)
    if header.stem.startswith("cython"):
        declarations = render_plans(plan)[f"cuda/bindings/cy{header.stem}.pxd"].decode()
        lines = declarations.splitlines(keepends=True)
        found = "".join(line for line in lines if not line.startswith(("#", "from libc", "\n")))
    else:
        found = listing(plan)
    golden = header.with_suffix(".txt")
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(found, "utf-8")
    assert found == golden.read_text("utf-8")


def test_the_listings_show_every_role(tmp_path):
    source = (ROOT / "generator" / "src" / "rules" / "role.hpp").read_text()
    roles = re.findall(r'{"(\w+)",\s+Direction', source)
    plans = [
        plan_files(tmp_path, GOLDEN / name) for name in ("roles.h", "requests.h", "operands.h")
    ]
    functions = [function for plan in plans for function in plan["api"]["functions"]]
    shown = {each["role"] for function in functions for each in function["parameters"]}
    assert shown == set(roles)
