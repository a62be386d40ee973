# SPDX-License-Identifier: CC0-1.0
extends Camera3D
## Drag to look round. W, A, S, D, Q and E move, and Shift is faster.

const MOVES := {
	KEY_W: Vector3.FORWARD, KEY_S: Vector3.BACK,
	KEY_A: Vector3.LEFT, KEY_D: Vector3.RIGHT,
	KEY_E: Vector3.UP, KEY_Q: Vector3.DOWN,
}

@export var speed := 5.0


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask:
		rotation.y -= event.relative.x * 0.003
		rotation.x = clampf(rotation.x - event.relative.y * 0.003, -1.55, 1.55)


func _process(delta: float) -> void:
	var step := speed * delta * (10.0 if Input.is_key_pressed(KEY_SHIFT) else 1.0)
	for key in MOVES:
		if Input.is_physical_key_pressed(key):
			translate_object_local(MOVES[key] * step)
