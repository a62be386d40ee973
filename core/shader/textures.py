"""The kinds of world texture. Registering the add-on reads this, so it imports nothing heavy."""

TEXTURES = {
    "auto": ("Auto", "Keep a lat-long as it is, and make a cube of anything else"),
    "cube": ("Cube", "Six square faces. A cubemap goes in texel for texel"),
    "isocube": ("Isocube", "Six faces whose texels are all equal in area"),
    "latlong": ("Lat-long", "Blender's own equirectangular map, which needs no look-up nodes"),
    "healpix": ("HEALPix", "Twelve faces whose texels are all equal in area"),
    "rhombic_dodecahedron": ("Rhombic Dodecahedron", "Twelve faces, all distorted alike"),
}
