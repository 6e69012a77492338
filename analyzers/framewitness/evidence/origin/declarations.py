"""The analyzers that report what a file says about its own origin."""

from framewitness.declaration import Analyzer, Reads

CREDENTIALS = Analyzer(
    "credentials",
    "Content Credentials",
    "What the file's signed history says about it.",
    Reads.FILE,
    "framewitness.evidence.origin.analyzer:CredentialsAnalyzer",
)
