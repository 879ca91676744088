"""What the code cannot tell, and a user or a recording can: the launch and the assumptions."""
