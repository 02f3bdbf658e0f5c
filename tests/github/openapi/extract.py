"""Writes api.json: the operations that the project uses, from GitHub's published description.

Run it with npm on the PATH. The description is MIT-licensed; its licence is copied beside it.
"""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

PACKAGE = "@octokit/openapi@24.0.0"
OPERATIONS = {
    "/user": ["get"],
    "/repos/{owner}/{repo}/pulls": ["get"],
    "/repos/{owner}/{repo}/pulls/{pull_number}": ["get"],
    "/repos/{owner}/{repo}/releases": ["get", "post"],
    "/repos/{owner}/{repo}/releases/{release_id}": ["patch"],
    "/repos/{owner}/{repo}/releases/{release_id}/assets": ["post"],
    "/repos/{owner}/{repo}/releases/assets/{asset_id}": ["delete"],
    "/repos/{owner}/{repo}/issues/{issue_number}/comments": ["get", "post"],
    "/repos/{owner}/{repo}/issues/comments/{comment_id}": ["patch"],
}
PROSE = ("description", "summary", "externalDocs", "example")


def references(node):
    if isinstance(node, dict):
        yield from [node["$ref"]] if "$ref" in node else []
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from references(child)


def without_prose(node, inside=None):
    if not isinstance(node, dict | list) or inside == "value":
        return node
    if isinstance(node, list):
        return [without_prose(child) for child in node]
    kept = (key for key in node if inside == "properties" or key not in PROSE)
    return {key: without_prose(node[key], inside != "properties" and key) for key in kept}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=scratch, check=True)
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            whole = json.load(archive.extractfile("package/generated/api.github.com.json"))
            licence = archive.extractfile("package/LICENSE").read()
    paths = {
        path: {method: whole["paths"][path][method] for method in methods}
        for path, methods in OPERATIONS.items()
    }
    components, waiting = {}, list(references(paths))
    while waiting:
        kind, name = waiting.pop().split("/")[2:]
        if name not in components.setdefault(kind, {}):
            components[kind][name] = whole["components"][kind][name]
            waiting += references(components[kind][name])
    extract = without_prose({"source": PACKAGE, "paths": paths, "components": components})
    text = json.dumps(extract, sort_keys=True, separators=(",", ":"))
    Path(__file__).with_name("api.json").write_text(text + "\n")
    Path(__file__).with_name("LICENSE").write_bytes(licence)


if __name__ == "__main__":
    main()
