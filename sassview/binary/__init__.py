"""What a file holds: containers, fatbins, cubins and their functions."""
