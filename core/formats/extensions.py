"""The file types that browsers offer and folders are searched for. Any other is still tried."""

READABLE = (
    *(".exr", ".hdr", ".rgbe", ".pic", ".pfm", ".png", ".jpg", ".jpeg", ".tga", ".tif", ".tiff"),
    *(".tx", ".webp", ".bmp", ".psd", ".jp2", ".jxl", ".avif", ".heic", ".gif", ".ppm", ".dpx"),
    *(".dds", ".ktx", ".ktx2", ".vtf", ".vmt", ".env", ".insp", ".tex"),
)
