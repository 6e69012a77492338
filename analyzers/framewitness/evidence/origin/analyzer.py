"""Content Credentials as an analyzer that reads the file."""

from framewitness.evidence.base import FileAnalyzer, Results
from framewitness.evidence.origin.credentials import provenance_of
from framewitness.evidence.origin.manifests import ALTERED_INGREDIENTS
from framewitness.records import Finding


class CredentialsAnalyzer(FileAnalyzer):
    """A declaration of generative AI, or a change after signing, is a finding as well as part of the provenance."""

    def results(self) -> Results:
        provenance, causes = provenance_of(self.context.path, self.context.trust_list), []
        if provenance.declares_ai:
            causes += ["an AI tool used for a small retouch", "an illustration that is not offered as real"]
        if provenance.status == "altered" or ALTERED_INGREDIENTS in provenance.details:
            causes.append("an ordinary edit by a program that copies credentials without renewing them")
        finding = Finding("origin", 0.0, self.context.source.duration, provenance.summary, tuple(causes))
        return Results(findings=(finding,) if causes else (), provenance=provenance)
