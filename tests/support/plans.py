"""A plan's C API and one of its surfaces, joined into one view for the tests that read both."""

from cuda_bindgen import libraries

_NO_CODEC = {"kind": "", "size": 0, "name": ""}


def _parameter(parameter: dict, wrapper: dict) -> dict:
    arguments = wrapper["arguments"]
    own = [each for each in arguments if each["parameter"] == parameter["name"]]
    whole = next((each for each in own if not each["field"]), None)
    results = [each for each in wrapper["results"] if each["parameter"] == parameter["name"]]
    lifetime, callback = parameter["lifetime"] or {}, parameter["callback"] or {}
    return {
        **parameter,
        **(parameter["selector"] or {"key": "", "table": ""}),
        "python_name": whole["name"] if whole else parameter["name"],
        "position": arguments.index(whole) if whole else -1,
        "has_default": bool(whole and whole["default_value"]),
        "accepts": whole["accepts"] if whole else "",
        "codec": (whole and whole["codec"]) or _NO_CODEC,
        "returns": ", ".join(each["returns"] for each in results),
        "size_function": (parameter["size_query"] or {}).get("function", ""),
        "partner": parameter["depends_on"] or callback.get("user_data", ""),
        "owner": lifetime.get("owner", ""),
        "until": lifetime.get("until", ""),
    }


def _field_argument(argument: dict, wrapper: dict, parameters: list, classes: dict) -> dict:
    """An argument that is one field of a record, in the form of a parameter."""
    (owner,) = (each for each in parameters if each["name"] == argument["parameter"])
    (field,) = (f for f in classes[argument["owner"]]["fields"] if f["name"] == argument["field"])
    return owner | {
        "role": "field",
        "field": field,
        "codec": field["codec"],
        "python_name": argument["name"],
        "position": wrapper["arguments"].index(argument),
    }


def joined(plan: dict, surface: int = 0, guest: dict | None = None) -> dict:
    module = plan["surfaces"][surface]
    if guest:
        module = guest | {key: module[key] for key in ("classes", "enums")}
    wrappers = {each["name"]: each for each in module["functions"]}
    classes = {each["name"]: each for each in module["classes"]}
    functions = []
    for function in plan["api"]["functions"]:
        wrapper = wrappers.get(function["name"], {})
        parameters = [_parameter(each, wrapper) for each in function["parameters"]]
        fields = [
            _field_argument(each, wrapper, parameters, classes)
            for each in wrapper.get("arguments", ())
            if each["field"]
        ]
        functions.append({**wrapper, **function, "parameters": parameters, "fields": fields})
    return {**plan, **module, "functions": functions}


def joined_plans(toolkit=None, rules=(), headers=()) -> list[dict]:
    return [joined(plan) for plan in libraries.plan_toolkit(toolkit, rules, headers).plans]


def joined_guests(plans: list[dict]) -> list[dict]:
    """The same for the modules that share those plans' classes."""
    return [joined(plan, guest=guest) for plan in plans for guest in plan["guests"]]
