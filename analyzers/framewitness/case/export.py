"""The public name of the functions that export a case."""

from framewitness.present.export import write_csv, write_json, write_report, write_still, write_stills, write_video

__all__ = ["write_csv", "write_json", "write_report", "write_still", "write_stills", "write_video"]
