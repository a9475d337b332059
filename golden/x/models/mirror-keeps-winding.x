xof 0303txt 0032
// The second letter is stored inside out, under a mirror.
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
Frame mirror {
  FrameTransformMatrix { -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 34, 0, 0, 1;; }
  Mesh mirrored {
    4;
    0;16;0;, 16;16;0;, 16;0;0;, 0;0;0;;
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
