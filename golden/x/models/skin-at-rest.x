xof 0303txt 0032
// The bone that holds the top edge rests away from where the vertices are stored.
Frame root {
}
Frame top {
  FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 16, 16, 0, 1;; }
}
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
  SkinWeights {
    "top"; 2; 0, 1; 1, 1;
    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1;;
  }
  SkinWeights {
    "root"; 2; 2, 3; 1, 1;
    1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1;;
  }
}
