xof 0303txt 0032
// The letter follows its bone, and stays beside the blue tile.
Frame bone {
}
Frame holder {
  FrameTransformMatrix { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 18, 18, 0, 1;; }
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
      "bone"; 4; 0, 1, 2, 3; 1, 1, 1, 1;
      1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1;;
    }
  }
}
Mesh blue {
  4;
  18;16;0;, 34;16;0;, 34;0;0;, 18;0;0;;
  1;
  4;0, 1, 2, 3;;
  MeshMaterialList {
    1; 1; 0;
    Material {
      0.25;0.45;1;1;; 0; 0;0;0;; 0;0;0;;
    }
  }
}
