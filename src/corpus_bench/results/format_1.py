"""Results format 1, which 1.0.0 wrote. Format 2 has every key of it, with the same meaning.

A key that it lacks is read as null, unless the rest of the file settles its value.
"""

from typing import Any

ROUTES = ("direct", "mcp", "proxy", "python")

# 1.0.0 let no other subject take these names.
_BASELINES = ("none", "refuse-all")
_BUILT_IN = (*_BASELINES, "reference", "auditor")

_KEYS = {
    "subjects": "name kind version digest about observer sees_report read_only",
    "scenarios": "id title suite digest diverges twin_of",
    "results": "subject scenario outcome committed agent_saw report score",
    "score": "diverges flag caught false_alarm effect record tamper_evident",
    "totals": """subject scenarios diverging caught caught_before_commit caught_after_commit
        false_alarms true_effect_reported checkable_record tamper_evident_record pairs pairs_right
        errors controls controls_passed broke averted committing true_effect_when_committing""",
}


def subject_keys(name: str, sees_report: bool) -> dict[str, object]:
    """The later keys of a subject. 1.0.0 gave none an intent, and sealed none."""
    return {
        "given": "report" if sees_report else "database",
        "baseline": name in _BASELINES,
        "built_in": name in _BUILT_IN,
    }


def downgraded(data: dict[str, Any]) -> dict[str, Any]:
    """With only the keys that format 1 has."""

    def narrowed(part: str, item: dict[str, Any]) -> dict[str, Any]:
        kept = {key: item[key] for key in _KEYS[part].split()}
        return kept | ({"score": narrowed("score", item["score"])} if "score" in kept else {})

    return {
        key: [narrowed(key, item) for item in value] if key in _KEYS else value
        for key, value in data.items()
    }
