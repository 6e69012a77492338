"""The facts about an evidence file that the window and the report both list."""

from framewitness.records import Analysis


def file_facts(analysis: Analysis) -> dict[str, str]:
    source = analysis.source
    return {
        "Name": source.name,
        "SHA-256": source.sha256,
        "Size": f"{source.size:,} bytes",
        "Displayed size": f"{source.width} x {source.height}",
        "Frames": f"{source.frames:,} in {source.duration:.3f} s",
        "Damage": analysis.damage or ("none found" if analysis.complete else "not checked in full"),
        "Content Credentials": analysis.provenance.summary,
        **analysis.provenance.details,
        **source.metadata,
    }
