"""What runs while Blender does: handlers, Edit Miniature, the viewport."""
