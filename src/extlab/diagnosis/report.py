"""What ``extlab explain`` prints."""

import json

from extlab.diagnosis.findings import Finding
from extlab.diagnosis.text import advice

FORMAT = 1

NOTHING_KNOWN = (
    "No known cause is in this log. If something failed, read its first error, not its last;\n"
    "`pip install -v` shows a build's whole output, and `extlab doctor` checks the environment."
)


def as_json(findings: list[Finding]) -> str:
    """An array with one object for each finding."""
    objects = [
        finding.cause.advice()
        | {key: getattr(finding, key) for key in ("line_number", "line", "symbol", "warning")}
        | {"format": FORMAT}
        for finding in findings
    ]
    return json.dumps(objects, indent=2)


def as_text(findings: list[Finding]) -> str:
    """One paragraph for each finding."""
    paragraphs: list[str] = []
    for finding in findings:
        lines = [
            f"{'Also: ' if paragraphs else ''}{finding.cause.title} [{finding.cause.id}]",
            f"  Line {finding.line_number}: {finding.line}",
            *([f"  Symbol: {finding.symbol}"] if finding.symbol else []),
            *advice(finding.cause, "  "),
        ]
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs) or NOTHING_KNOWN
