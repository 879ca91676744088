"""From nvdisasm's text and the code bytes to instructions."""
