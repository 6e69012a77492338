"""The facts about an evidence file that the window and the report both list."""

from framewitness.records import Analysis


def file_facts(analysis: Analysis) -> dict[str, str]:
    """By label. The file's own metadata comes last, and cannot take the label of a fact that we established."""
    source = analysis.source
    facts = {"Name": source.name, "SHA-256": source.sha256, "Size": f"{source.size:,} bytes"}
    if source.has_pictures:
        facts["Displayed size"] = f"{source.width} x {source.height}"
        facts["Frames"] = f"{source.frames:,} in {source.duration:.3f} s"
    else:
        facts["Length"] = f"{source.duration:.3f} s"
    facts["Damage"] = analysis.damage or ("none found" if analysis.complete else "not checked in full")
    facts["Content Credentials"] = analysis.provenance.summary
    facts |= analysis.provenance.details
    return facts | {f"{name} (metadata)" if name in facts else name: value for name, value in source.metadata.items()}
