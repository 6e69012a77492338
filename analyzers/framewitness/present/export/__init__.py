"""Files made from a case for other people and other programs. None of them names a folder."""

from framewitness.present.export.report import write_report
from framewitness.present.export.stills import write_still, write_stills
from framewitness.present.export.tables import write_csv, write_json
from framewitness.present.export.video import write_video

__all__ = ["write_csv", "write_json", "write_report", "write_still", "write_stills", "write_video"]
