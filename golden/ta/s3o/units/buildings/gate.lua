return {
  gate = { objectName = 'lua-units.s3o', activateWhenBuilt = true },
}
