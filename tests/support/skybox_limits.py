"""What each skybox case must come to: its mode, and an error near the one that was measured."""

# Software OpenGL makes every EEVEE sample slow, and its picture hardly depends on them.
FRAMES = {
    "cycles": {"width": 64, "samples": 32},
    "eevee": {"width": 64, "samples": 1},
    "workbench": {"width": 64},
}

# Besides those whose names say so.
_FULL_SIZE = {
    "view_distance", "world_reads_scene", "driver_reads_scene", "world_volume", "holdout",
    "compositing_off", "no_compositor_output", "render_single_layer", "composited_elsewhere",
    "background_scene", "sequencer_strip", "full_size_mode",
}  # fmt: skip
FULL_SIZE = {
    "cycles": _FULL_SIZE,
    "eevee": _FULL_SIZE | {
        "mirror_with_probe", "ray_traced_pane", "level_fog", "level_tinted_mist",
        "scenery_fog_round_level", "tinted_transparency",
    },
    "workbench": {"scenery_in_front", "keyed_film"},
}  # fmt: skip

# The mean error and that of the worst pixel, out of 255.
_EXACT = (0.01, 3)
# The level lies over the sky, so the pixels of its edges hold some of what it hides.
_EDGES = (0.06, 16)
# With one sample, a pixel at the edge of a shadow falls wholly on one side.
_SHADOW_PIXEL = (0.035, 100)
LIMITS = {
    "cycles": {
        **dict.fromkeys(
            (
                "level_beyond_clip_end",
                "metaball",
                "indirect_only_scenery",
                "holdout_scenery",
                "depth_of_field_beyond_clip_end",
                "render_region",
                "two_view_layers",
                "two_view_layers_mixed",
            ),
            _EDGES,
        ),
        **dict.fromkeys(("transparent_film", "keyed_film"), (0.09, 22)),
        "depth_of_field_on_transparent_film": (0.2, 36),
        "shrunk_particles_with_their_source": (0.01, 12),
        # Noise: a test with more samples holds these far lower.
        "level_mist": (1.6, 32),
        "level_tinted_mist": (2, 40),
    },
    "eevee": {
        "fifty_kilometres": _EXACT,
        "instances_hidden_from_rays_full_size": (0.01, 28),
        **dict.fromkeys(
            ("billboards", "scenery_lamps", "shrunk_particles_with_their_source"), (0.06, 125)
        ),
        **dict.fromkeys(
            (
                "terrain_under_level",
                "terrain_in_layer_mode",
                "terrain_meets_level",
                "terrain_overlaps_level",
                "level_mist",
            ),
            (0.1, 100),
        ),
        "ray_traced_pane": (0.13, 48),
        # Blurred edges of the level against the sky.
        "focus_object": (0.14, 140),
        **dict.fromkeys(("depth_of_field", "depth_of_field_beyond_clip_end"), (0.25, 140)),
        "depth_of_field_on_transparent_film": (0.6, 255),
        "motion_blur": (0.45, 85),
        # Noise in shadows.
        "shrunk_bumps": (0.4, 150),
        "instanced_lamps_full_size": (0.65, 130),
        "level_lamp_on_scenery": (1, 110),
    },
    "workbench": {"shadow_on_level": (0.75, 26), "fifty_kilometres": (0.03, 3)},
}


def faults(engine, case, result):
    is_full_size = case in FULL_SIZE[engine] or (
        case.endswith("_full_size") and case != "modelled_full_size"
    )
    usual = _SHADOW_PIXEL if engine == "eevee" and not is_full_size else _EXACT
    mean, worst = LIMITS[engine].get(case, usual)
    found = {
        f"the mean error is {result.error:.3f}": result.error > mean,
        f"a pixel is off by {result.worst:.0f}": result.worst > worst,
        "it is drawn in the other mode": result.is_layered == is_full_size,
    }
    return [fault for fault in found if found[fault]]
