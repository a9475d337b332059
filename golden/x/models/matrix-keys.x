xof 0303txt 0032
// Halfway through a quarter turn, the letter keeps its size.
AnimTicksPerSecond { 100; }
Frame pivot {
  Mesh letter {
    4;
    -11;11;0;, 11;11;0;, 11;-11;0;, -11;-11;0;;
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
      4; 2;
      0; 16; 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 17, 17, 0, 1;;,
      100; 16; 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 17, 17, 0, 1;;;
    }
  }
}
