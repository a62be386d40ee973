"""Skies as Blender worlds.

preparing    files to one image. Like `jobs`, it needs no Blender, so a worker can run it
building     that image to nodes, from the stock `node_groups`
importing    the public functions, which join the two
sky_world    a finished world's controls, and the record of its import
sun_light    its sun as a Sun light
"""
