"""Vector arithmetic and elementary functions for the compiled code."""
