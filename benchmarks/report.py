"""Shows a run's figures as Markdown tables, and as a chart."""

import math
from html import escape
from statistics import geometric_mean

_TITLES = {
    "calls": "Calls, ns",
    "threaded": "Calls beside an idle thread, ns",
    "objects": "Objects, ns",
    "launches": "Launches by size, ns",
    "others": "Attribute access, ns",
    "nvml": "NVML, ns",
    "threads": "Threads, ns of wall time for a call",
    "traced": "With the trace on, ns",
    "floors": "Floors, ns",
    "package": "The package",
}
_CHARTED = ("calls", "objects")
_AVERAGED = (*_CHARTED, "nvml", "threaded")
_COLUMNS = {
    "c": "C",
    "checked": "Checked",
    "ours": "Ours",
    "traced": "Traced",
    "nvidia": "NVIDIA",
    "pynvml": "pynvml",
}


def _number(value):
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 2 else f"{value:.2f}"


def _ratio(row):
    return row["nvidia"] / row["ours"] if "nvidia" in row else None


def _table(group, rows):
    used = [key for key in _COLUMNS if any(key in row for row in rows.values())]
    compares = "nvidia" in used
    lines = [
        [_TITLES[group], *(_COLUMNS[key] for key in used), *(["NVIDIA / ours"] * compares)],
        ["---", *["---:"] * (len(used) + compares)],
    ]
    for name, row in rows.items():
        values = [*(row.get(key) for key in used), *([_ratio(row)] * compares)]
        lines.append([name, *map(_number, values)])
    if group in _AVERAGED:
        mean = geometric_mean(map(_ratio, rows.values()))
        lines.append(["**Geometric mean**", *[""] * len(used), f"**{mean:.2f}**"])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown(figures):
    versions = figures["versions"]
    heading = f"Ours {versions['ours']} and NVIDIA's {versions['nvidia']}; {figures['machine']}."
    return "\n\n".join([heading, *(_table(*each) for each in figures["tables"].items())])


def chart(figures):
    """A pair of bars for each call and object, on a logarithmic axis."""
    rows = {name: row for group in _CHARTED for name, row in figures["tables"][group].items()}
    left, width, top, step = 230, 480, 46, 26
    decades = math.ceil(math.log10(max(row["nvidia"] for row in rows.values())))
    bottom = top + step * len(rows)

    def x(value):
        return left + width * (math.log10(max(value, 10)) - 1) / (decades - 1)

    def text(at, y, content, anchor="start", colour="#222"):
        place = f'x="{at:.0f}" y="{y}" text-anchor="{anchor}"'
        return f'<text {place} fill="{colour}">{escape(content)}</text>'

    colours = {"ours": "#1f77b4", "nvidia": "#8c8c8c"}
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 60}"'
        f' height="{bottom + 28}"'
        ' font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
        text(left, 18, "Nanoseconds for one operation, on a logarithmic axis"),
        text(left, 36, "■ ours", colour=colours["ours"]),
        text(
            left + 60, 36, f"■ NVIDIA's {figures['versions']['nvidia']}", colour=colours["nvidia"]
        ),
    ]
    for power in range(1, decades + 1):
        parts.append(f'<path d="M{x(10**power):.0f} {top}V{bottom}" stroke="#ddd"/>')
        parts.append(text(x(10**power), bottom + 16, f"{10**power:,}", "middle"))
    for index, (name, row) in enumerate(rows.items()):
        y = top + step * index
        parts.append(text(left - 8, y + 16, name, "end"))
        for offset, who in ((2, "ours"), (13, "nvidia")):
            size = f'width="{x(row[who]) - left:.0f}" height="10"'
            parts.append(f'<rect x="{left}" y="{y + offset}" {size} fill="{colours[who]}"/>')
            parts.append(
                text(x(row[who]) + 4, y + offset + 9, f"{row[who]:,.0f}", colour=colours[who])
            )
    return "\n".join([*parts, "</svg>", ""])
