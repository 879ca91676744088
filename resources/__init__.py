"""Data files of sassview. Read them with ``importlib.resources.files("sassview.resources")``."""
