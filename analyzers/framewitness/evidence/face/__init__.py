"""Evidence about each person: was their face swapped, re-enacted or lip-synced?"""
