xof 0303txt 0032
// Only translation has keys, so the frame keeps its own scale.
AnimTicksPerSecond { 100; }
Frame big {
  FrameTransformMatrix { 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1;; }
  Mesh letter {
    4;
    0;16;0;, 16;16;0;, 16;0;0;, 0;0;0;;
    1;
    4;0, 1, 2, 3;;
    MeshTextureCoords {
      4;
      0;0;, 1;0;, 1;1;, 0;1;;
    }
    MeshMaterialList {
      1; 1; 0;
      Material {
        1;1;1;1;; 0; 0;0;0;; 0;0;0;;
        TextureFilename { "letter.tga"; }
      }
    }
  }
}
AnimationSet move {
  Animation {
    { big }
    AnimationKey {
      2; 2;
      0; 3; 0, 0, 0;;,
      100; 3; 2, 2, 0;;;
    }
  }
}
