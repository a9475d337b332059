xof 0303txt 0032
// The red of the material does not show.
Mesh colours {
  4;
  0;32;0;, 32;32;0;, 32;0;0;, 0;0;0;;
  1;
  4;0, 1, 2, 3;;
  MeshVertexColors {
    4;
    0;1;1;1;1;;, 1;0;1;0;1;;, 2;0;0;1;1;;, 3;1;1;0;1;;;
  }
  MeshMaterialList {
    1; 1; 0;
    Material {
      1;0.25;0.2;1;; 0; 0;0;0;; 0;0;0;;
    }
  }
}
