xof 0303txt 0032
// Halfway through a quarter turn clockwise. The second key is negated and twice as long.
AnimTicksPerSecond { 100; }
Frame pivot {
  FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 17, 17, 0, 1;; }
  Mesh letter {
    4;
    -8;8;0;, 8;8;0;, 8;-8;0;, -8;-8;0;;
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
    { pivot }
    AnimationKey {
      0; 2;
      0; 4; 1, 0, 0, 0;;,
      100; 4; -1.41421, 0, 0, -1.41421;;;
    }
    AnimationKey {
      1; 1;
      0; 3; 1.4, 1.4, 1.4;;;
    }
    AnimationKey {
      2; 1;
      0; 3; 17, 17, 0;;;
    }
  }
}
