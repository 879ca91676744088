"""The theme, and the painters that the window and export share."""
