xof 0303txt 0032
// The texture coordinates are in DeclData on the left, and in FVFData on the right.
Mesh declared {
  4;
  0;16;0;, 16;16;0;, 16;0;0;, 0;0;0;;
  1;
  4;0, 1, 2, 3;;
  DeclData {
    1; 1;0;5;0;;
    8; 0, 0, 1065353216, 0, 1065353216, 1065353216, 0, 1065353216;
  }
  MeshMaterialList {
    1; 1; 0;
    Material {
      1;1;1;1;; 0; 0;0;0;; 0;0;0;;
      TextureFilename { "letter.tga"; }
    }
  }
}
Mesh flexible {
  4;
  18;16;0;, 34;16;0;, 34;0;0;, 18;0;0;;
  1;
  4;0, 1, 2, 3;;
  FVFData {
    258;
    8; 0, 0, 1065353216, 0, 1065353216, 1065353216, 0, 1065353216;
  }
  MeshMaterialList {
    1; 1; 0;
    Material {
      1;1;1;1;; 0; 0;0;0;; 0;0;0;;
      TextureFilename { "letter.tga"; }
    }
  }
}
