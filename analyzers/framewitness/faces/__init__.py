"""Find faces, follow them from frame to frame, align them, and tell people apart."""

FACE_PIPELINE_VERSION = 1
"""Stands for everything that shapes a face's tracks and crops, from decoding to alignment.

Cached faces and calibrations record it, and are out of date when it differs. Raise it with any change to that output;
`tests/faces/test_version.py` fails until you do.
"""
