"""Plain functions from a listing to facts about it."""
