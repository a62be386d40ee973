"""What the scene is like. Nothing here changes the user's data."""
