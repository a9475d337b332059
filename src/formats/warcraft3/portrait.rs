//! Portrait files. The game shows a unit's face from `NAME_Portrait`, a head that is made for its own camera.

use crate::assets::{Asset, Assets};

const SUFFIX: &str = "_portrait";

pub fn is_portrait_file(assets: &Assets) -> bool {
    assets.model_stem().to_ascii_lowercase().ends_with(SUFFIX)
}

/// Returns the portrait file that lies beside the model.
pub fn find_beside(assets: &Assets) -> Option<Asset> {
    let path = format!("{}/{}{SUFFIX}", assets.model_dir(), assets.model_stem());
    super::FORMAT.extensions.iter().find_map(|extension| assets.find(&format!("{path}.{extension}")))
}
