xof 0303txt 0032
// The key mirrors the letter, which is stored inside out.
AnimTicksPerSecond { 100; }
Frame mirror {
  Mesh letter {
    4;
    2;18;0;, 18;18;0;, 18;2;0;, 2;2;0;;
    1;
    4;3, 2, 1, 0;;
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
    { mirror }
    AnimationKey {
      4; 2;
      0; 16; -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 20, 17, 0, 1;;,
      100; 16; -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 20, 17, 0, 1;;;
    }
  }
}
