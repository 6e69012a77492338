"""Find faces, follow them from frame to frame and cut them out."""
