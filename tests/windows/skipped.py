"""The tests that cannot run on Windows, and why."""

import re

# By a pattern for the test's file and name.
_REASONS = {
    r"fork": "Windows does not fork",
    r"cufile|another_library_s_registration": "NVIDIA has no cuFile for Windows",
    r"test_newest_release": "it builds a wheel for Linux",
    r"parity/.*\[cudla": "NVIDIA's module refuses to load cuDLA on Windows",
    r"large_allocations_cost": "Windows does not lend more memory than its paging file holds",
}


def why_not_on_windows(test: str) -> str:
    return next((reason for pattern, reason in _REASONS.items() if re.search(pattern, test)), "")
