"""What sassview keeps on disk: settings, the cache and finished outputs."""
