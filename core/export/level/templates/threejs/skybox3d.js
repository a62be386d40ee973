// SPDX-License-Identifier: CC0-1.0
import { Color, Group, MathUtils, Scene, Vector3 } from 'three';

/**
 * Draws a miniature behind the level, as if it were large and far away. The miniature has a scene
 * of its own, whose camera makes the moves of the level's camera at a smaller scale.
 */
export class Skybox3D {
  /** `settings` is the `miniature` of level.json. Its distances are in the level's units. */
  constructor(model, { scale, origin, rotation, near, far, haze }) {
    Object.assign(this, { scale, near, far, scene: new Scene() });
    const turn = new Group().rotateY(MathUtils.degToRad(rotation));
    this.scene.add(turn.add(model));
    model.position.fromArray(origin).negate();
    if (haze.amount > 0) addHaze(model, haze, scale);
  }

  /** Call this in place of `renderer.render`. The level's scene must have no background. */
  render(renderer, scene, camera) {
    this.follow(camera);
    const { autoClearColor } = renderer;
    renderer.render(this.scene, this.camera);
    renderer.clearDepth();
    renderer.autoClearColor = false;
    renderer.render(scene, camera);
    renderer.autoClearColor = autoClearColor;
  }

  follow(main) {
    if (this.camera?.type !== main.type) this.camera = new main.constructor();
    const camera = this.camera.copy(main, false);
    camera.matrixAutoUpdate = true;
    main.getWorldPosition(camera.position).divideScalar(this.scale);
    main.getWorldQuaternion(camera.quaternion);
    camera.near = this.near / this.scale;
    camera.far = this.far / this.scale;
    if (camera.isOrthographicCamera) camera.zoom *= this.scale;
    camera.updateProjectionMatrix();
  }
}

// The fog of three.js cannot stop short of opaque, and it shifts as the camera turns.
function addHaze(model, { color, start, end, amount }, scale) {
  const uniforms = {
    hazeColor: { value: new Color(...color) },
    haze: { value: new Vector3(start / scale, (end - start) / scale, amount) },
  };
  const patch = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = `varying vec3 hazeRay;\n${shader.vertexShader}`.replace(
      '#include <fog_vertex>', 'hazeRay = mvPosition.xyz;');
    shader.fragmentShader = `varying vec3 hazeRay; uniform vec3 hazeColor, haze;
      ${shader.fragmentShader}`.replace('#include <opaque_fragment>', `
        float depth = clamp((length(hazeRay) - haze.x) / haze.y, 0.0, 1.0);
        outgoingLight = mix(outgoingLight, hazeColor, depth * haze.z);
        #include <opaque_fragment>`);
  };
  model.traverse(({ material }) => {
    for (const one of [material ?? []].flat()) one.onBeforeCompile = patch;
  });
}
