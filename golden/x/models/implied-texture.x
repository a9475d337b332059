xof 0303txt 0032
// Only the effect names the texture.
Mesh letter {
  4;
  0;32;0;, 32;32;0;, 32;0;0;, 0;0;0;;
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
      EffectInstance {
        "shiny.fx";
        EffectParamString { "Texture0@Name"; "letter.tga"; }
      }
    }
  }
}
