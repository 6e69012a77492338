"""What a file declares about where it came from."""
