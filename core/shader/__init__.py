"""What a world's nodes need: projections traced into steps, and the image that they read."""
