"""Holds requests and replies against GitHub's published OpenAPI description."""

import copy
import json
import re
from pathlib import Path

from openapi_schema_validator import OAS30Validator

DESCRIPTION = json.loads((Path(__file__).parent / "openapi/api.json").read_text())


def example(name):
    return copy.deepcopy(DESCRIPTION["components"]["examples"][name]["value"])


def request_faults(method, path, query, body):
    operation = _operation(method, path)
    if operation is None:
        return [f"{method} {path} is not an operation"]
    parameters = {p["name"]: p for p in map(_resolved, operation.get("parameters", []))}
    faults = [f"{path} has no parameter {name}" for name in query if name not in parameters]
    for name in query.keys() & parameters.keys():
        value = int(query[name]) if query[name].isdecimal() else query[name]
        faults += _faults(parameters[name]["schema"], value)
    if described := operation.get("requestBody", {}).get("content", {}).get("application/json"):
        faults += _faults(described["schema"], body)
    return faults


def reply_faults(method, path, status, body):
    """Rate limits, outages and most refusals are not described, and have the general shape."""
    response = _resolved(_operation(method, path)["responses"].get(str(status), {}))
    if "content" in response:
        return _faults(response["content"]["application/json"]["schema"], body)
    if status < 400:
        return (
            []
            if str(status) in _operation(method, path)["responses"]
            else [f"{method} {path} cannot answer {status}"]
        )
    return _faults({"$ref": "#/components/schemas/basic-error"}, body)


def _operation(method, path):
    for template, operations in DESCRIPTION["paths"].items():
        pattern = re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{\w+_(number|id)\}", "[0-9]+", template))
        if re.fullmatch(pattern, path):
            return operations.get(method.lower())
    return None


def _resolved(node):
    if "$ref" not in node:
        return node
    kind, name = node["$ref"].split("/")[2:]
    return DESCRIPTION["components"][kind][name]


def _faults(schema, value):
    validator = OAS30Validator({**schema, "components": DESCRIPTION["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]
