"""The larger jobs of evaluation: writes past large readers, large files, and `explain`."""
