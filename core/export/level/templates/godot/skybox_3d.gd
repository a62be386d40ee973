# SPDX-License-Identifier: CC0-1.0
extends Node3D
## Draws a miniature behind the level, as if it were large and far away.
##
## The miniature has a world of its own under View, whose camera makes the moves of the current
## camera at a smaller scale. Its picture becomes the level's sky. This node marks the level's origin.

## How many times larger the scenery looks than its miniature.
@export var magnification := 32.0
## The point of the miniature at which the level's origin lies.
@export var origin := Vector3.ZERO
@export_range(-180, 180, 0.1, "radians_as_degrees") var heading := 0.0
## The scenery's clip planes. All distances are in the level's units.
@export var near := 1.0
@export var far := 100000.0
@export_group("Haze", "haze_")
@export_color_no_alpha var haze_color := Color.WHITE
@export var haze_start := 0.0
@export var haze_end := 5000.0
@export_range(0, 1) var haze_amount := 0.0

@onready var _view: SubViewport = $View
@onready var _camera: Camera3D = $View/Camera
@onready var _miniature: Node3D = $View/Miniature
@onready var _sky: Sky = _camera.environment.sky.duplicate()
var _environment: Environment
var _replaced_sky: Sky


func _ready() -> void:
	var material: ShaderMaterial = _sky.sky_material.duplicate()
	material.set_shader_parameter("picture", _view.get_texture())
	material.set_shader_parameter("shows_picture", true)
	_sky.sky_material = material


func _enter_tree() -> void:
	# By then every script has moved the camera, so the scenery never lags a frame behind.
	RenderingServer.frame_pre_draw.connect(_follow)


func _exit_tree() -> void:
	RenderingServer.frame_pre_draw.disconnect(_follow)
	_show_in(null)


func _follow() -> void:
	var main := get_viewport().get_camera_3d()
	if not main:
		return
	if not main.environment and not get_world_3d().environment:
		get_world_3d().environment = Environment.new()
	_show_in(main.environment if main.environment else get_world_3d().environment)
	_view.size = get_viewport().size
	_view.msaa_3d = get_viewport().msaa_3d

	var eye := main.get_camera_transform()
	_camera.transform = Transform3D(eye.basis, (eye.origin - global_position) / magnification)
	_camera.force_update_transform()
	_camera.projection = main.projection
	_camera.keep_aspect = main.keep_aspect
	_camera.fov = main.fov
	_camera.near = near / magnification
	_camera.far = far / magnification
	# A frustum's size and offset are measured on the near plane.
	var is_frustum := main.projection == Camera3D.PROJECTION_FRUSTUM
	var shrink := _camera.near / main.near if is_frustum else 1.0 / magnification
	_camera.size = main.size * shrink
	_camera.frustum_offset = main.frustum_offset * shrink
	var placement := Transform3D(Basis(Vector3.UP, heading)).translated_local(-origin)
	if _miniature.transform != placement:
		_miniature.transform = placement

	var air := _camera.environment
	air.fog_enabled = haze_amount > 0
	air.fog_light_color = haze_color
	air.fog_density = haze_amount
	air.fog_depth_begin = haze_start / magnification
	air.fog_depth_end = haze_end / magnification


func _show_in(environment: Environment) -> void:
	if environment == _environment:
		return
	if _environment:
		_environment.sky = _replaced_sky
	_environment = environment
	if environment:
		_replaced_sky = environment.sky
		environment.sky = _sky
		environment.background_mode = Environment.BG_SKY
