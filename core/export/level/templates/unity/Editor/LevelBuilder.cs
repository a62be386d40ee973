// SPDX-License-Identifier: CC0-1.0
using System;
using System.IO;
using UnityEditor;
using UnityEditor.SceneManagement;
using UnityEngine;

/// <summary>Right-click level.json and choose Build Level with 3D Skybox.</summary>
public static class LevelBuilder
{
    const string Menu = "Assets/Build Level with 3D Skybox";

    [Serializable] public class View { public float[] position, forward, up; public float fov, near, far; }
    [Serializable] public class Lamp { public string type; public float[] color, direction, position; public float intensity, range, angle; }
    [Serializable] public class Haze { public float[] color; public float start, end, amount; }
    [Serializable] public class Miniature { public float[] origin; public float scale, rotation, near, far; public Haze haze; public Lamp[] lights; }
    [Serializable] public class Level { public View camera; public Lamp[] lights; public Miniature miniature; }

    static string Selected => AssetDatabase.GetAssetPath(Selection.activeObject);

    [MenuItem(Menu, true)]
    static bool CanBuild() => Path.GetFileName(Selected) == "level.json";

    [MenuItem(Menu)]
    static void Build()
    {
        string folder = Selected.Substring(0, Selected.LastIndexOf('/') + 1);
        var level = JsonUtility.FromJson<Level>(File.ReadAllText(Selected));
        if (!AssetDatabase.LoadAssetAtPath<GameObject>(folder + "level.glb"))
        {
            EditorUtility.DisplayDialog("No glTF importer", "Add the package com.unity.cloud.gltfast.", "OK");
            return;
        }
        if (!EditorSceneManager.SaveCurrentModifiedScenesIfUserWantsTo()) return;
        EditorSceneManager.NewScene(NewSceneSetup.EmptyScene, NewSceneMode.Single);
        AddSky(folder);
        AddModel(folder + "level.glb", level.lights, null);
        AddSkybox(folder, level.miniature);

        var camera = new GameObject("Main Camera") { tag = "MainCamera" }.AddComponent<Camera>();
        View view = level.camera;
        camera.transform.SetPositionAndRotation(
            Point(view.position), Quaternion.LookRotation(Point(view.forward), Point(view.up)));
        (camera.fieldOfView, camera.nearClipPlane, camera.farClipPlane) = (view.fov, view.near, view.far);
    }

    static void AddSky(string folder)
    {
        // Mips would draw a line where the panorama's ends meet.
        var importer = (TextureImporter)AssetImporter.GetAtPath(folder + "sky.hdr");
        (importer.mipmapEnabled, importer.maxTextureSize) = (false, 16384);
        importer.wrapModeV = TextureWrapMode.Clamp;
        importer.SaveAndReimport();
        var sky = new Material(Shader.Find("Skybox/Panoramic"));
        sky.SetTexture("_MainTex", AssetDatabase.LoadAssetAtPath<Texture2D>(folder + "sky.hdr"));
        AssetDatabase.CreateAsset(sky, AssetDatabase.GenerateUniqueAssetPath(folder + "sky.mat"));
        RenderSettings.skybox = sky;
        RenderSettings.ambientMode = UnityEngine.Rendering.AmbientMode.Skybox;
    }

    static void AddSkybox(string folder, Miniature settings)
    {
        var skybox = new GameObject("3D Skybox").AddComponent<Skybox3D>();
        // Out of the way of the level and its lamps. A turn changes its sign with the handedness.
        skybox.transform.SetPositionAndRotation(
            Vector3.down * settings.far / settings.scale * 2, Quaternion.Euler(0, -settings.rotation, 0));
        AddModel(folder + "miniature.glb", settings.lights, skybox.transform).localPosition = -Point(settings.origin);
        Haze haze = settings.haze;
        (skybox.scale, skybox.near, skybox.far) = (settings.scale, settings.near, settings.far);
        (skybox.hazeStart, skybox.hazeEnd, skybox.hazeAmount) = (haze.start, haze.end, haze.amount);
        skybox.hazeColor = Tint(haze.color);
    }

    static Transform AddModel(string path, Lamp[] lamps, Transform parent)
    {
        var root = new GameObject(Path.GetFileNameWithoutExtension(path)).transform;
        root.SetParent(parent, false);
        PrefabUtility.InstantiatePrefab(AssetDatabase.LoadAssetAtPath<GameObject>(path), root);
        foreach (Lamp lamp in lamps)
        {
            var light = new GameObject(lamp.type).AddComponent<Light>();
            light.transform.SetParent(root, false);
            light.transform.localPosition = Point(lamp.position);
            light.transform.localRotation = Quaternion.LookRotation(Point(lamp.direction));
            light.type = lamp.type == "sun" ? LightType.Directional : lamp.type == "spot" ? LightType.Spot : LightType.Point;
            light.shadows = lamp.type == "sun" ? LightShadows.Soft : LightShadows.None;
            // An intensity of 1 makes a white surface white.
            (light.color, light.intensity) = (Tint(lamp.color), lamp.intensity / Mathf.PI);
            (light.range, light.spotAngle) = (lamp.range, lamp.angle);
        }
        return root;
    }

    // Unity's glTF importers negate X.
    static Vector3 Point(float[] xyz) => new Vector3(-xyz[0], xyz[1], xyz[2]);

    static Color Tint(float[] linear) => new Color(linear[0], linear[1], linear[2]).gamma;
}
