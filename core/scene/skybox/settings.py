"""A skybox's settings: custom properties, so that drivers read them without the add-on."""

import math
from numbers import Real
from typing import Any

from ...errors import SkysmithError


class Setting:
    """An attribute of a skybox that is kept on its origin. `display` is as Blender takes it."""

    def __init__(self, default: Any, description: str, **display: Any) -> None:
        self.default = default
        self.display = {"description": description, **display}

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    def __get__(self, skybox: "Settings", _owner: type) -> Any:
        stored = skybox.origin.get(self.name) if skybox.origin else None
        return self.default if stored is None else self.decode(stored)

    def __set__(self, skybox: "Settings", value: Any) -> None:
        origin, stored = skybox.origin, self.encode(value)
        is_new = self.name not in origin
        origin[self.name] = stored
        if is_new:
            default = self.encode(self.default)
            origin.id_properties_ui(self.name).update(default=default, **self.display)
        origin.update_tag()

    def encode(self, value: Any) -> Any:
        """What to store for `value`. Refuses what the setting cannot be."""
        return bool(value)

    def decode(self, stored: Any) -> Any:
        return stored

    def refusal(self, value: Any, wanted: str) -> SkysmithError:
        return SkysmithError(f"The skybox's {self.name} is {value!r}. Set it to {wanted}.")


class Number(Setting):
    def encode(self, value: Any) -> Any:
        low, high = self.display.get("min", -math.inf), self.display.get("max", math.inf)
        if isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high:
            return type(self.default)(value)
        ends = {"at least": low, "at most": high}
        limits = [f"{words} {end:g}" for words, end in ends.items() if math.isfinite(end)]
        raise self.refusal(value, " and ".join(limits) or "a number")

    def decode(self, stored: Any) -> Any:
        """A script can store anything by going round the attribute."""
        return max(stored, self.display.get("min", stored))


class Color(Setting):
    def encode(self, value: Any) -> Any:
        if not is_triple(value):
            raise self.refusal(value, "three numbers: red, green and blue")
        return [float(channel) for channel in value]

    def decode(self, stored: Any) -> Any:
        return tuple(stored)


class Choice(Setting):
    """One of `items`, each (identifier, label, tooltip). The first is the default."""

    def __init__(self, description: str, *items: tuple[str, str, str]) -> None:
        super().__init__(items[0][0], description, items=list(items))
        self.identifiers = [identifier for identifier, _, _ in items]

    def encode(self, value: Any) -> Any:
        if str(value).upper() not in self.identifiers:
            raise self.refusal(value, f"one of {', '.join(self.identifiers)}")
        return self.identifiers.index(value.upper())

    def decode(self, stored: Any) -> Any:
        return self.identifiers[stored]


def is_triple(value: Any) -> bool:
    return (
        hasattr(value, "__len__")
        and len(value) == 3
        and all(isinstance(item, Real) and math.isfinite(item) for item in value)
    )


class Settings:
    scale = Number(32.0, "How many times larger the scenery looks than its miniature", min=1e-3)
    rotation = Number(0.0, "Turn the scenery about the level's Z axis", subtype="ANGLE", step=100)
    shrunk_by = Number(1.0, "The scale at which full-size scenery keeps its size", min=1e-3)
    enabled = Setting(True, "Show the skybox in renders and in the viewport")
    preview = Setting(True, "Show the scenery around the level in the viewport")
    mode = Choice(
        "How the scenery gets into the picture",
        ("AUTO", "Automatic", "As a layer wherever that is known to give the right picture"),
        ("LAYER", "Layer", "With its own camera, always behind the level"),
        ("FULL_SIZE", "Full Size", "Enlarged, in the level's own render"),
    )
    reflections = Setting(True, "Show the scenery in mirrors and glass, and let it bounce light")
    shadows = Setting(True, "Let the scenery cast shadows on the level")
    level_shadows = Setting(
        True, "Let the level cast shadows on the scenery. Switch off to render a heavy level faster"
    )
    clipping = Choice(
        "How the sky camera's clip planes are chosen",
        ("FIT", "Fit", "Around the scenery, as seen from the camera's whole path"),
        ("UNITY", "Unity", "From absMax / 3 to absMax, as in Unity. Cuts nearer scenery"),
        ("MANUAL", "Manual", "At the distances below"),
    )
    clip_start = Number(
        100.0, "Nearer scenery is cut, in level units", min=1e-6, subtype="DISTANCE"
    )
    clip_end = Number(1e5, "Farther scenery is cut, in level units", min=1e-6, subtype="DISTANCE")
    samples = Number(0, "Render samples for the sky layer. 0 follows the level's", min=0, max=2**24)
    sky_pass = Setting(False, "Add the sky's own picture and depth to the compositor")
    haze = Setting(False, "Fade the scenery into a color with distance")
    haze_color = Color((0.55, 0.65, 0.8), "What the scenery fades into", min=0.0, subtype="COLOR")
    haze_start = Number(200.0, "Where haze begins, in level units", min=0.0, subtype="DISTANCE")
    haze_end = Number(5e3, "Where haze is thickest, in level units", min=0.0, subtype="DISTANCE")
    haze_amount = Number(
        0.8, "How much the thickest haze hides", min=0.0, max=1.0, subtype="FACTOR"
    )

    @property
    def origin(self) -> Any:
        """The empty that marks the level's origin in the miniature, and holds the settings."""
        raise NotImplementedError

    @property
    def magnification(self) -> float:
        """Level units per unit of the scenery as it was modelled."""
        return self.scale / self.shrunk_by

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}


SETTINGS = {name: value for name, value in vars(Settings).items() if isinstance(value, Setting)}
