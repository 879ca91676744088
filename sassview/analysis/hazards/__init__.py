"""Watches a run for races, missing waits and fences, unset values and divergent barriers."""
