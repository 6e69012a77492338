"""Content Credentials as an analyzer that reads the file."""

from framewitness.evidence.base import FileAnalyzer, Results
from framewitness.evidence.origin.credentials import provenance_of
from framewitness.records import Finding

_CAUSES_OF_DECLARED_AI = ("an AI tool used for a small retouch", "an illustration that is not offered as real")
_CAUSES_OF_ALTERATION = (
    "an ordinary edit or conversion by a program that copies the credentials without renewing them",
)


class CredentialsAnalyzer(FileAnalyzer):
    """A declaration of generative AI, or a change after signing, is a finding as well as part of the provenance."""

    def results(self) -> Results:
        provenance = provenance_of(self.context.path, self.context.trust_list)
        causes = _CAUSES_OF_DECLARED_AI * provenance.declares_ai + _CAUSES_OF_ALTERATION * (
            provenance.status == "altered"
        )
        finding = Finding("origin", 0.0, self.context.source.duration, provenance.summary, causes)
        return Results(findings=(finding,) if causes else (), provenance=provenance)
