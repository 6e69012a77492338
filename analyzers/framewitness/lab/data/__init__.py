"""Labelled clips: their lists, the faces cut from them, and the edits and fakes made from those."""
