"""The window: Qt views of the case model."""
