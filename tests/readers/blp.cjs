// Decodes each mip level of FOLDER/a.blp with war3-model, into FOLDER/level-N.rgba.
const fs = require("fs");
const path = require("path");

globalThis.ImageData = class {
  constructor(width, height) {
    Object.assign(this, { width, height, data: new Uint8ClampedArray(4 * width * height) });
  }
};
const { decodeBLP, getBLPImageData } = require("war3-model");

const folder = process.argv[2];
const blp = decodeBLP(new Uint8Array(fs.readFileSync(path.join(folder, "a.blp"))).buffer);
blp.mipmaps.forEach((_, level) => {
  // war3-model does not round the sides of a level, so it can read only those that halve evenly.
  const isReadable = blp.width % (1 << level) === 0 && blp.height % (1 << level) === 0;
  fs.writeFileSync(path.join(folder, `level-${level}.rgba`), isReadable ? getBLPImageData(blp, level).data : "");
});
