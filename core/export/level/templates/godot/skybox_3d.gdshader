// SPDX-License-Identifier: CC0-1.0
// A panorama that lights the scene. In front of it the camera may see the picture of the miniature.
shader_type sky;

uniform sampler2D panorama : filter_linear;
uniform sampler2D picture : source_color, filter_linear, repeat_disable;
uniform bool shows_picture = false;

void sky() {
	COLOR = texture(panorama, SKY_COORDS).rgb;
	vec2 pixel = SCREEN_UV;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// There a sky's COLOR is sRGB, and its SCREEN_UV does not run from 0 to 1.
	COLOR = max(1.055 * pow(COLOR, vec3(1.0 / 2.4)) - 0.055, 0.0);
	pixel = FRAGCOORD.xy / vec2(textureSize(picture, 0));
#endif
	if (shows_picture && !AT_CUBEMAP_PASS) {
		COLOR = texture(picture, pixel).rgb;
	}
}
