"""A case: the analysis, the analyst's work on it, and the files that it is saved and exported as."""
