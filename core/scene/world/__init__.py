"""Skies as Blender worlds.

sky_world     a finished world's controls, and the record of its import
preparing     files to one image. Like `jobs` and `sun_fit`, it needs no Blender
building      that image to nodes, from the stock `node_groups`, by `wiring`
importing     the public functions that read files; `api` has the others
fingerprint   proof that the nodes are as we left them; `images` has that for the pixels
refitting     what follows a picture: the sun, `sun_light` and `ground`. It uses `measuring`
adopting      the controls for a user's own world; `upgrading` for one of format 1
"""
