"""Wording, colours, charts and tables, said once for the window, the command and the report."""
