"""What a stopped thread holds, and how a fault or a hang came about."""
