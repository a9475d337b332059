xof 0303txt 0032
// A figure lying with its head at +z and its toes at +y.
Frame Head {
  FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 16, 1;; }
}
Frame L_Foot {
  Frame L_Toe {
    FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1;; }
  }
}
Mesh letter {
  4;
  0;0;16;, 16;0;16;, 16;0;0;, 0;0;0;;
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
