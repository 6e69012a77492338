from framewitness.pipeline.recorder import portrait_of  # noqa: F401  # OLD
