xof 0303txt 0032
// No rate is stated. At 30 ticks a second, half a second is three quarters of the way up.
Mesh blue {
  4;
  0;16;0;, 16;16;0;, 16;0;0;, 0;0;0;;
  1;
  4;0, 1, 2, 3;;
  MeshMaterialList {
    1; 1; 0;
    Material {
      0.25;0.45;1;1;; 0; 0;0;0;; 0;0;0;;
    }
  }
}
Frame lift {
  Mesh letter {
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
        TextureFilename { "letter.tga"; }
      }
    }
  }
}
AnimationSet move {
  Animation {
    { lift }
    AnimationKey {
      2; 3;
      0; 3; 0, 0, 0;;,
      10; 3; 0, 12, 0;;,
      20; 3; 0, 24, 0;;;
    }
  }
}
