"""Makes pending values, and does at once whatever cannot safely wait."""
