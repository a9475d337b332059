xof 0303txt 0032
// Stored from near to far: red glass, a blue one, a cut-out, and the letter.
Mesh red {
  4;
  6;22;-6;, 22;22;-6;, 22;6;-6;, 6;6;-6;;
  1;
  4;0, 1, 2, 3;;
  MeshMaterialList {
    1; 1; 0;
    Material {
      1;0.25;0.2;0.5;; 0; 0;0;0;; 0;0;0;;
    }
  }
}
Mesh blue {
  4;
  13;29;-3;, 29;29;-3;, 29;13;-3;, 13;13;-3;;
  1;
  4;0, 1, 2, 3;;
  MeshMaterialList {
    1; 1; 0;
    Material {
      0.25;0.45;1;0.5;; 0; 0;0;0;; 0;0;0;;
    }
  }
}
Mesh ring {
  4;
  18;16;0;, 34;16;0;, 34;0;0;, 18;0;0;;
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
      TextureFilename { "ring.tga"; }
    }
  }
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
}
