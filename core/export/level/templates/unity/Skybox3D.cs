// SPDX-License-Identifier: CC0-1.0
using System;
using UnityEngine;
using UnityEngine.Rendering;
#if SKYBOX3D_URP
using UnityEngine.Rendering.Universal;
#endif

/// <summary>
/// Draws its children behind the level, as if they were large and far away. They go on a layer of
/// their own, which a second camera draws first, making the main camera's moves at a smaller scale.
/// This object marks the level's origin in the miniature. For the built-in pipeline and URP.
/// </summary>
[DefaultExecutionOrder(10000)] // After whatever moves the camera.
public class Skybox3D : MonoBehaviour
{
    [Tooltip("The level's camera. By default, the one tagged MainCamera")]
    public Camera mainCamera;
    [Tooltip("A layer that nothing else uses"), Range(0, 31)]
    public int layer = 30;
    [Tooltip("How many times larger the scenery looks than its miniature"), Min(0.001f)]
    public float scale = 32;
    [Header("Clip planes, in the level's units")]
    public float near = 1;
    public float far = 100000;
    [Header("Haze, in the level's units")]
    public Color hazeColor = Color.white;
    public float hazeStart;
    public float hazeEnd = 5000;
    [Range(0, 1)] public float hazeAmount;

    Camera skyCamera;
    Action restoreCamera, restoreFog;

    void OnEnable()
    {
        Camera.onPreCull += Begin;
        Camera.onPostRender += End;
        RenderPipelineManager.beginCameraRendering += Begin;
        RenderPipelineManager.endCameraRendering += End;
    }

    void OnDisable()
    {
        Camera.onPreCull -= Begin;
        Camera.onPostRender -= End;
        RenderPipelineManager.beginCameraRendering -= Begin;
        RenderPipelineManager.endCameraRendering -= End;
        if (mainCamera) restoreCamera?.Invoke();
        restoreCamera = null;
        if (skyCamera) Destroy(skyCamera.gameObject);
    }

    void LateUpdate()
    {
        if (!mainCamera) mainCamera = Camera.main;
        if (!mainCamera) return;
        if (!skyCamera) AddSkyCamera();
        Transform eye = mainCamera.transform;
        skyCamera.transform.SetPositionAndRotation(transform.position + eye.position / scale, eye.rotation);
        skyCamera.orthographic = mainCamera.orthographic;
        skyCamera.orthographicSize = mainCamera.orthographicSize / scale;
        skyCamera.fieldOfView = mainCamera.fieldOfView;
        skyCamera.rect = mainCamera.rect;
        skyCamera.nearClipPlane = near / scale;
        skyCamera.farClipPlane = far / scale;
    }

    void AddSkyCamera()
    {
        foreach (Transform child in GetComponentsInChildren<Transform>(true)) child.gameObject.layer = layer;
        foreach (Light lamp in GetComponentsInChildren<Light>(true)) lamp.cullingMask = 1 << layer;

        Camera main = mainCamera;
        skyCamera = new GameObject("Sky Camera").AddComponent<Camera>();
        skyCamera.CopyFrom(main);
        skyCamera.clearFlags = CameraClearFlags.Skybox;
        skyCamera.cullingMask = 1 << layer;
        skyCamera.depth = main.depth - 1;
        skyCamera.useOcclusionCulling = false;

        (int mask, CameraClearFlags flags) = (main.cullingMask, main.clearFlags);
        restoreCamera = () => { main.cullingMask = mask; main.clearFlags = flags; };
        main.cullingMask &= ~(1 << layer);
        main.clearFlags = CameraClearFlags.Depth;
#if SKYBOX3D_URP
        if (GraphicsSettings.currentRenderPipeline is UniversalRenderPipelineAsset)
        {
            // In URP only an overlay camera keeps what was drawn before it.
            var level = main.GetUniversalAdditionalCameraData();
            var overlays = level.cameraStack.ToArray();
            level.renderType = CameraRenderType.Overlay;
            var stack = skyCamera.GetUniversalAdditionalCameraData().cameraStack;
            stack.Add(main);
            stack.AddRange(overlays);
            restoreCamera += () => level.renderType = CameraRenderType.Base;
        }
#endif
    }

    void Begin(ScriptableRenderContext context, Camera current) => Begin(current);

    void End(ScriptableRenderContext context, Camera current) => End(current);

    // Fog belongs to the scene, so the haze takes its place while the sky camera draws.
    void Begin(Camera current)
    {
        End(current);
        if (current != skyCamera) return;
        var (isOn, mode, color) = (RenderSettings.fog, RenderSettings.fogMode, RenderSettings.fogColor);
        var (start, end) = (RenderSettings.fogStartDistance, RenderSettings.fogEndDistance);
        restoreFog = () => SetFog(isOn, mode, color, start, end);
        float opaqueAt = hazeStart + (hazeEnd - hazeStart) / Mathf.Max(hazeAmount, 0.001f);
        SetFog(hazeAmount > 0, FogMode.Linear, hazeColor, hazeStart / scale, opaqueAt / scale);
    }

    void End(Camera current)
    {
        restoreFog?.Invoke();
        restoreFog = null;
    }

    static void SetFog(bool isOn, FogMode mode, Color color, float start, float end)
    {
        RenderSettings.fog = isOn;
        RenderSettings.fogMode = mode;
        RenderSettings.fogColor = color;
        RenderSettings.fogStartDistance = start;
        RenderSettings.fogEndDistance = end;
    }
}
