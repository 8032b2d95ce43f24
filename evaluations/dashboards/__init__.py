"""Whether quality is moving: trends, their charts, spreadsheets and a report."""
