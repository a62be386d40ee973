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
