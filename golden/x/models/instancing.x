xof 0303txt 0032
// One mesh, drawn in two frames and not at the origin.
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
Frame right {
  FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 18, 0, 0, 1;; }
  { letter }
}
Frame above {
  FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 18, 0, 1;; }
  { letter }
}
