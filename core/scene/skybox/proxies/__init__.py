"""What is derived for a render or a save, and taken away afterwards."""
