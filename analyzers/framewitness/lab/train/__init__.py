"""Make weight files from recipes."""
