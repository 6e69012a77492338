"""The facts about an evidence file that the window and the report both list."""

from framewitness.records import Analysis


def file_facts(analysis: Analysis) -> dict[str, str]:
    """By label. What the file says of itself comes last."""
    source = analysis.source
    facts = {"Name": source.name, "SHA-256": source.sha256, "Size": f"{source.size:,} bytes"}
    if source.has_pictures:
        facts["Displayed size"] = f"{source.width} x {source.height}"
        facts["Frames"] = f"{source.frames:,} in {source.duration:.3f} s"
    else:
        facts["Length"] = f"{source.duration:.3f} s"
    facts["Damage"] = analysis.damage or ("none found" if analysis.complete else "not checked in full")
    facts["Content Credentials"] = analysis.provenance.summary
    return facts | analysis.provenance.details | source.metadata
