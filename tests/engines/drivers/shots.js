// Each function draws the views of a job, which are in glTF's axes, and returns their data URLs.
const canvas = document.querySelector('canvas');

async function threeViews({ size, views }, prepare) {
  const THREE = await import('three');
  const renderer = new THREE.WebGLRenderer({ canvas });
  renderer.setSize(...size);
  const { camera, draw } = await prepare(THREE, renderer);
  camera.aspect = size[0] / size[1];
  camera.updateProjectionMatrix();
  return views.map(({ position, forward, up }) => {
    camera.position.fromArray(position);
    camera.up.fromArray(up);
    camera.lookAt(new THREE.Vector3(...forward).add(camera.position));
    draw();
    return canvas.toDataURL();
  });
}

export const level = (job) => threeViews(job, async (THREE, renderer) => {
  const { loadLevel } = await import(`/${job.folder}/level.js`);
  const { scene, camera, skybox } = await loadLevel(renderer, `/${job.folder}/`);
  return { camera, draw: () => skybox.render(renderer, scene, camera) };
});

export const threejs = (job) => threeViews(job, async (THREE, renderer) => {
  const loader = async (name) => new (await import(`three/addons/loaders/${name}.js`))[name]();
  const [file] = job.files, type = file.split('.').pop();
  let sky;
  if (job.files.length === 6) {
    const cubes = type === 'hdr' ? await loader('HDRCubeTextureLoader') : new THREE.CubeTextureLoader();
    sky = await cubes.loadAsync(job.files);
  } else if (type === 'dds') {
    const { image, format } = await (await loader('DDSLoader')).loadAsync(file);
    sky = new THREE.CompressedCubeTexture(image, format);
    if (format === THREE.RGBAFormat) sky.colorSpace = THREE.SRGBColorSpace;
    // These views are tiny, and in a small mip a compressed block is many degrees wide.
    sky.minFilter = THREE.LinearFilter;
    sky.needsUpdate = true;
  } else {
    sky = await (await loader('HDRLoader')).loadAsync(file);
    sky.mapping = THREE.EquirectangularReflectionMapping;
  }
  const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(job.fov);
  scene.background = sky;
  return { camera, draw: () => renderer.render(scene, camera) };
});

export async function babylon({ files, size, fov, views, roughness = 0, isMatte }) {
  await new Promise((onload) => document.head.append(Object.assign(
    document.createElement('script'), { src: '/node_modules/babylonjs/babylon.js', onload })));
  const { CubeTexture, Engine, HDRCubeTexture, Matrix, MeshBuilder, PBRMaterial, Scene } = BABYLON;
  [canvas.width, canvas.height] = size;
  const engine = new Engine(canvas), scene = new Scene(engine), [file] = files;
  engine.setSize(...size);
  // Its glTF loader negates X.
  const vector = ([x, y, z]) => new BABYLON.Vector3(-x, y, z);
  const camera = new BABYLON.TargetCamera('camera', vector([0, 0, 0]), scene);
  camera.fov = fov * Math.PI / 180;
  const sky =
    files.length === 6 ? CubeTexture.CreateFromImages([0, 2, 4, 1, 3, 5].map((n) => files[n]), scene)
    : file.endsWith('.hdr') ? new HDRCubeTexture(file, scene, 128)
    : CubeTexture.CreateFromPrefilteredData(file, scene);
  if (file.endsWith('.dds')) sky.gammaSpace = false;
  if (isMatte) {
    scene.environmentTexture = sky;
    MeshBuilder.CreateSphere('ball').material = Object.assign(
      new PBRMaterial('white'), { metallic: 0, roughness: 1, metallicF0Factor: 0 });
  } else {
    scene.createDefaultSkybox(sky, true, 100, 0, false).material.microSurface = 1 - roughness;
  }
  await scene.whenReadyAsync();
  return views.map(({ forward, up }) => {
    const eye = vector(forward).scale(isMatte ? -3 : 0);
    camera._getViewMatrix = () => Matrix.LookAtLH(eye, eye.add(vector(forward)), vector(up));
    camera.getViewMatrix(true);
    scene.render();
    return canvas.toDataURL();
  });
}
