# Draws each view of each job to a PNG file. Arguments: a folder, and the jobs as JSON.
extends SceneTree


func _initialize() -> void:
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	var jobs: Dictionary = JSON.parse_string(arguments[1])
	for name in jobs:
		var job: Dictionary = jobs[name]
		var viewport := SubViewport.new()
		viewport.size = Vector2i(job.size[0], job.size[1])
		viewport.own_world_3d = true
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		viewport.add_child(load(job.scene).instantiate() if "scene" in job else _sky(job))
		# In software, filtering the sky at its usual size would take most of the time.
		for node in viewport.find_children("*", "", true, false):
			if node.get("environment"):
				node.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
		root.add_child(viewport)
		for _frame in 3:
			await RenderingServer.frame_post_draw
		for number in job.views.size():
			var view: Dictionary = job.views[number]
			var basis := Basis.looking_at(_vector(view.forward), _vector(view.up))
			await process_frame
			viewport.get_camera_3d().transform = Transform3D(basis, _vector(view.position))
			# One frame only, so that scenery that lags behind the camera fails.
			await RenderingServer.frame_post_draw
			viewport.get_texture().get_image().save_png("%s/%s_%d.png" % [arguments[0], name, number])
		viewport.queue_free()
	await process_frame
	quit()


func _vector(xyz: Array) -> Vector3:
	return Vector3(xyz[0], xyz[1], xyz[2])


func _sky(job: Dictionary) -> Camera3D:
	var texture := load(job.files[0])
	var material: Material
	if texture is Texture2D:
		material = PanoramaSkyMaterial.new()
		material.panorama = texture
	else:
		material = ShaderMaterial.new()
		material.shader = Shader.new()
		material.shader.code = """shader_type sky; uniform samplerCube cube : source_color;
			void sky() { COLOR = textureLod(cube, EYEDIR * vec3(1, 1, -1), 0.0).rgb; }"""
		material.set_shader_parameter("cube", texture)
	var camera := Camera3D.new()
	camera.fov = job.fov
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_SKY
	camera.environment.sky = Sky.new()
	camera.environment.sky.sky_material = material
	return camera
