"""What lives in the file: the origin, the sky scene, its camera, and compositor nodes."""
