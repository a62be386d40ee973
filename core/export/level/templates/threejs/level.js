// SPDX-License-Identifier: CC0-1.0
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { Skybox3D } from './skybox3d.js';

const TONE_MAPPINGS = {
  'AgX': THREE.AgXToneMapping,
  'Filmic': THREE.AgXToneMapping,
  'ACES 1.3': THREE.ACESFilmicToneMapping,
  'ACES 2.0': THREE.ACESFilmicToneMapping,
  'Khronos PBR Neutral': THREE.NeutralToneMapping,
};

/** Loads the files in `folder`, and gives the renderer Blender's exposure and tone mapping. */
export async function loadLevel(renderer, folder = './') {
  const [settings, level, miniature, sky] = await Promise.all([
    fetch(`${folder}level.json`).then((response) => response.json()),
    new GLTFLoader().loadAsync(`${folder}level.glb`),
    new GLTFLoader().loadAsync(`${folder}miniature.glb`),
    new HDRLoader().loadAsync(`${folder}sky.hdr`),
  ]);
  renderer.toneMapping = TONE_MAPPINGS[settings.view_transform] ?? THREE.LinearToneMapping;
  renderer.toneMappingExposure = settings.exposure;
  renderer.shadowMap.enabled = true;

  const scene = new THREE.Scene().add(level.scene);
  const skybox = new Skybox3D(miniature.scene, settings.miniature);
  sky.mapping = THREE.EquirectangularReflectionMapping;
  scene.environment = skybox.scene.environment = skybox.scene.background = sky;
  illuminate(scene, settings.lights);
  illuminate(skybox.scene, settings.lights.filter((light) => light.type === 'sun'));
  illuminate(miniature.scene, settings.miniature.lights);

  const { position, forward, up, fov, near, far } = settings.camera;
  const camera = new THREE.PerspectiveCamera(fov, 1, near, far);
  const [eye, ahead, above] = [[0, 0, 0], forward, up].map((xyz) => new THREE.Vector3(...xyz));
  camera.quaternion.setFromRotationMatrix(new THREE.Matrix4().lookAt(eye, ahead, above));
  camera.position.fromArray(position);
  return { scene, camera, skybox, settings };
}

function illuminate(parent, lights) {
  parent.updateMatrixWorld();
  parent.traverse((object) => { object.castShadow = object.receiveShadow = !!object.isMesh; });
  const bounds = new THREE.Box3().setFromObject(parent).getBoundingSphere(new THREE.Sphere());
  for (const { type, color, intensity, direction, position, range, angle, blend } of lights) {
    const tint = new THREE.Color(...color);
    const light =
      type === 'sun' ? new THREE.DirectionalLight(tint, intensity)
      : type === 'point' ? new THREE.PointLight(tint, intensity, range)
      : new THREE.SpotLight(tint, intensity, range, THREE.MathUtils.degToRad(angle / 2), blend);
    light.position.fromArray(position);
    light.target?.position.fromArray(direction);
    if (light.target) light.add(light.target);
    if (type === 'sun' && !bounds.isEmpty()) castShadows(light, bounds);
    parent.add(light);
  }
}

function castShadows(sun, { center, radius }) {
  sun.position.copy(center).addScaledVector(sun.target.position, -radius);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.normalBias = radius / 400;
  Object.assign(sun.shadow.camera, {
    left: -radius, right: radius, bottom: -radius, top: radius, near: 0, far: 2 * radius,
  });
}
