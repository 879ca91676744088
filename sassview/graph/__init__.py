"""From control flow to a picture: regions, DOT and layout."""
