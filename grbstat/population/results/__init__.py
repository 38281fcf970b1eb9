"""What an analysis returns: its tables, figures, report and saved folder."""
