xof 0303txt 0032
// A highlight multiplies the left tile and is added to the right one.
Mesh multiplied {
  4;
  0;16;0;, 16;16;0;, 16;0;0;, 0;0;0;;
  1;
  4;0, 1, 2, 3;;
  MeshNormals {
    4;
    -0.6;0.6;-0.53;, 0.6;0.6;-0.53;, 0.6;-0.6;-0.53;, -0.6;-0.6;-0.53;;
    1;
    4;0, 1, 2, 3;;
  }
  MeshTextureCoords {
    4;
    0;0;, 1;0;, 1;1;, 0;1;;
  }
  MeshMaterialList {
    1; 1; 0;
    Material {
      1;1;1;1;; 0; 0;0;0;; 0;0;0;;
      TextureFilename { "letter.tga*shine.sph"; }
    }
  }
}
Mesh added {
  4;
  18;16;0;, 34;16;0;, 34;0;0;, 18;0;0;;
  1;
  4;0, 1, 2, 3;;
  MeshNormals {
    4;
    -0.6;0.6;-0.53;, 0.6;0.6;-0.53;, 0.6;-0.6;-0.53;, -0.6;-0.6;-0.53;;
    1;
    4;0, 1, 2, 3;;
  }
  MeshMaterialList {
    1; 1; 0;
    Material {
      0.25;0.45;1;1;; 0; 0;0;0;; 0;0;0;;
      TextureFilename { "shine.spa"; }
    }
  }
}
